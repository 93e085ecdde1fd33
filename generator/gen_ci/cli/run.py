"""`gen-ci run`: the pipeline, or some of its jobs, on this machine."""

import os
import signal
from argparse import Namespace
from contextlib import closing
from functools import partial

from gen_ci.cli.job_console import LOGS_FOLDER, JobConsole
from gen_ci.cli.job_files import append_variables
from gen_ci.cli.later_steps import hiding_a_new_zstd
from gen_ci.cli.output import say
from gen_ci.cli.screen import Screen
from gen_ci.executorch import hooks
from gen_ci.matrix.cache import CACHE_FOLDER
from gen_ci.pipeline.job import REPORTS_FOLDER
from gen_ci.pipeline.project import Project, load
from gen_ci.results import job_tables
from gen_ci.results.model import JobResult
from gen_ci.results.profile_report import changed_lines_report, write_coverage
from gen_ci.results.workflow_run import excusing_optional
from gen_ci.run.options import Options
from gen_ci.run.scheduler import exit_code, run_pipeline
from gen_ci.run.selection import select
from gen_ci.system.environment import in_actions
from gen_ci.system.text import first_few
from gen_ci.testing.choice import TestFilter


def main(arguments: Namespace) -> int:
    # Children have sessions of their own, so only gen-ci hears that the terminal has gone.
    for number in (signal.SIGHUP, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_DFL:  # not under nohup
            signal.signal(number, signal.default_int_handler)
    project = load(arguments.file, hooks)
    only = TestFilter(arguments.test, arguments.failed)
    selection = select(project, arguments.patterns, arguments.core, only)
    incremental = arguments.incremental or arguments.no_setup or only.is_rerun
    options = Options(only, incremental, not arguments.no_setup, arguments.against, arguments.jobs)
    screen = Screen(len(selection.jobs), is_verbose=arguments.verbose)
    with closing(screen), hiding_a_new_zstd():
        results = run_pipeline(project, selection, options, partial(JobConsole, screen, project))
        if not arguments.patterns:  # whoever names a job, as the workflow does, wants its verdict
            results = excusing_optional(project, results)
        _report(screen, project, results)
    write_coverage(results, project.root / REPORTS_FOLDER)
    if file := os.environ.get("GITHUB_OUTPUT"):  # the workflow uploads nothing that lacks its word
        has_cache = (project.root / CACHE_FOLDER).is_dir()
        append_variables(file, {"guarded": "true", "cache": str(has_cache).lower()})
    only.require_matches(results)
    if screen.has_left_out_output:
        say(f"gen-ci: each job's output is in {LOGS_FOLDER}, and -v shows it as it comes")
    if all(result.verdict == "skipped" for result in results):
        say("gen-ci: no job ran")
    elif incremental:
        left_out = [result.job for result in results if result.reused]
        unchanged = f", and left out {first_few(left_out, 8)} as unchanged" if left_out else ""
        say(f"gen-ci: this run was incremental{unchanged}; a plain run starts each job clean")
    failed = [each.job for each in results if each.verdict == "failed" and not each.exit_code]
    if failed:
        say(f"gen-ci: {first_few(failed, 8)} failed, which `optional` allows")
    return exit_code(results)


def _report(screen: Screen, project: Project, results: list[JobResult]) -> None:
    """What rests on all the jobs."""
    if is_compared := any(result.comparison for result in results):
        from gen_ci.results.comparison_report import comparison_report

        if report := comparison_report(results):
            screen.show(f"\n{report.as_text()}")
    if not in_actions():  # there, only the last job knows what the other shards and cores ran
        jobs = project.jobs
        due = [each.job for each in results if each.job in jobs and jobs[each.job].stage.profile]
        if lines := changed_lines_report(results, due):
            screen.show(lines.sentence)
    if len(results) > 1 or is_compared:  # so that a run ends with its verdicts
        screen.show(job_tables.run_table(results).as_text().rstrip())
    if sum(bool(result.tests_and_junit) for result in results) > 1:
        screen.show(job_tables.totals(results))
