"""`gen-ci run`: the pipeline, or some of its jobs, on this machine."""

import signal
from argparse import Namespace

from gen_ci.cli.output import say, show
from gen_ci.cli.run_console import RunConsole
from gen_ci.pipeline.project import load
from gen_ci.results.job_tables import run_table
from gen_ci.results.table import aligned
from gen_ci.running.pipeline import exit_code, run_pipeline
from gen_ci.running.selection import select


def main(arguments: Namespace) -> int:
    # Children have sessions of their own, so only gen-ci hears that the terminal has gone.
    for number in (signal.SIGHUP, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_DFL:  # not under nohup
            signal.signal(number, signal.default_int_handler)
    project = load(arguments.file)
    selection = select(project, arguments.patterns, arguments.core)
    results = run_pipeline(project, selection, RunConsole(), setup=not arguments.no_setup)
    if len(results) > 1:
        show(aligned(run_table(results).rows))
    if all(result.verdict == "skipped" for result in results):
        say("gen-ci: no job ran")
    return exit_code(results)
