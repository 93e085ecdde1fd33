"""`gen-ci run`: the pipeline, or one stage, on this machine."""

import signal
from argparse import Namespace

from gen_ci.cli.output import say, show, table
from gen_ci.cli.run_console import RunConsole, duration
from gen_ci.execution.text import printable
from gen_ci.pipeline.project import load
from gen_ci.running.pipeline import Outcome, exit_code, run_pipeline
from gen_ci.running.selection import select


def main(arguments: Namespace) -> int:
    # Children have sessions of their own, so only gen-ci hears that the terminal has gone.
    for number in (signal.SIGHUP, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_DFL:  # not under nohup
            signal.signal(number, signal.default_int_handler)
    project = load(arguments.file)
    selection = select(project, arguments.stage, arguments.core)
    outcomes = run_pipeline(project, selection, RunConsole(), setup=not arguments.no_setup)
    if len(outcomes) > 1:
        show(table([("Job", "Result", "Time", ""), *map(_row, outcomes)]))
    if all(outcome.result == "skipped" for outcome in outcomes):
        say("gen-ci: no job ran")
    return exit_code(outcomes)


def _row(outcome: Outcome) -> tuple[str, ...]:
    cause = printable(str(outcome.cause or "").partition("\n")[0])
    return outcome.job_id, outcome.result, duration(outcome.seconds), cause
