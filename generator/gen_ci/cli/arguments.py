"""The command line. Each command's `main` is in the module of its name."""

from argparse import SUPPRESS, Action, ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from gen_ci.resources import BUILD_FILES, PRESETS

EVENTS = (
    *("push", "tag", "reviewed-tag", "schedule", "manual", "merge-queue"),
    *("pull-request", "fork-pull-request", "dependabot"),
)


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="gen-ci",
        description="With no command, write the GitHub Actions workflow of a matrix.",
        epilog="Exit codes: 0 success; 1 drift, a finding, or a failed build or test; "
        "2 bad input; 3 the surroundings failed.",
        allow_abbrev=False,
    )
    _matrix_option(top, "files", "; give it again to write or check several")
    _verbose_option(top)
    top.set_defaults(files=[], more_files=[], verbose=False)
    top.add_argument("--version", action=_Version, nargs=0, help="print gen-ci's version")
    top.add_argument("--check", action="store_true", help="write nothing; exit 1 on drift")
    top.add_argument("--lintrunner", action="store_true", help="--check, in lintrunner's protocol")
    commands = top.add_subparsers(dest="command", metavar="COMMAND")

    init = _command(commands, "init", "start a matrix that works as it is")
    init.add_argument(
        "preset",
        nargs="?",
        choices=[*PRESETS, *BUILD_FILES],
        help="a preset, or a build system; default: the build that is there",
    )
    _command(commands, "upgrade", "move `tool` and an outdated preset to this gen-ci")

    plan = _command(commands, "plan", "show the job graph, and which jobs run for an event")
    plan.add_argument("--event", help=f"{', '.join(EVENTS)}, or one of `triggers.events`")
    plan.add_argument(
        "--fork",
        choices=("with-variables", "without-variables"),
        help="the event happens in a fork's own repository",
    )
    plan.add_argument("--changed", nargs="+", metavar="PATH", help="what a pull request changes")
    plan.add_argument("--format", choices=("text", "mermaid", "json"), default="text")

    _command(commands, "pin", "resolve the tags of the matrix's actions to commits")
    _command(commands, "schema", "print the matrix's JSON Schema")

    fetch = _command(commands, "fetch", "install a core's toolchain and print its `export` lines")
    fetch.add_argument("core", metavar="CORE", help="or a job's id, for its variant's toolchain")

    store = _command(commands, "store", "set up and check the private store")
    actions = store.add_subparsers(dest="action", metavar="ACTION", required=True)
    policy = _command(actions, "policy", "print the role's policies and the steps to set it up")
    policy.add_argument(
        "--repository", metavar="OWNER/NAME", help="a fork; OWNER@ID/NAME@ID gives its ids too"
    )
    policy.add_argument("--format", choices=("shell", "json"), default="shell")
    publish = _command(
        actions, "publish", "upload archives, or record the digests of those already there"
    )
    publish.add_argument("archives", nargs="*", type=Path, metavar="FILE", help="named as its key")
    publish.add_argument("--replace", action="store_true", help="even over different content")
    _command(actions, "check", "test the variables, the role and every object")

    run = _command(commands, "run", "run the pipeline, or some of its jobs, here")
    run.add_argument("patterns", nargs="*", metavar="PATTERN", help="a stage, or a glob of job ids")
    run.add_argument("--core", action="append", default=[], help="only these cores' jobs")
    run.add_argument("--test", action="append", default=[], metavar="GLOB", help="only these tests")
    run.add_argument("--failed", action="store_true", help="only the tests that last failed")
    run.add_argument("--against", metavar="REV", help="compare size and speed with the merge base")
    run.add_argument("-j", "--jobs", type=_positive, metavar="N", help="at most N jobs at once")
    run.add_argument(
        "--incremental",
        action="store_true",
        help="keep the jobs' folders, and leave out jobs that are unchanged since they passed",
    )
    run.add_argument("--no-setup", action="store_true", help="--incremental, and run no `setup`")

    audit = _command(commands, "audit", "check the source tree against the matrix")
    audit.add_argument(
        "--compile",
        action="append",
        default=[],
        metavar="FAMILY",
        help="also compile this family's sources against its libraries' headers",
    )
    audit.add_argument(
        "--compiler", default="c++", metavar="COMMAND", help="for --compile, with any options"
    )
    audit.add_argument("--format", choices=("text", "json"), default="text")

    model = _command(commands, "model", "list a model's operators, and those that a core lacks")
    model.add_argument("models", nargs="+", type=Path, metavar="FILE", help="a .pte or a .bpte")
    model.add_argument("--core")

    size = _command(
        commands, "size", "compare an image with a core's memory, or two images or libraries"
    )
    size.add_argument("image", type=Path, metavar="FILE")
    size.add_argument("new_image", nargs="?", type=Path, metavar="NEW_FILE")
    size.add_argument("--core")

    job = _command(commands, "job", "steps that only the workflow has")
    steps = job.add_subparsers(dest="step", metavar="STEP", required=True)
    _command(steps, "gate", "decide which jobs run")
    _command(steps, "result", "judge the whole run")
    _command(steps, "end", "stop a cancelled run, and remove its private files")
    _command(steps, "python", "make a job's Python for its `before` steps").add_argument("job")
    return top


class _Version(Action):
    """Unlike argparse's own action, it looks the version up only when it is asked for."""

    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"gen-ci {version('gen-ci')}")
        parser.exit()


def _positive(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise ArgumentTypeError(f"expected a number above 0, not {text!r}")
    return int(text)


def _command(commands: Any, name: str, summary: str) -> ArgumentParser:
    command: ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    _matrix_option(command, "more_files", "")  # so that -f works on either side of the command
    _verbose_option(command)
    return command


def _verbose_option(target: ArgumentParser) -> None:
    summary = "show what gen-ci decides and runs"
    target.add_argument("-v", "--verbose", action="store_true", default=SUPPRESS, help=summary)


def _matrix_option(target: ArgumentParser, name: str, remark: str) -> None:
    target.add_argument(
        *("-f", "--file"),
        dest=name,
        action="append",
        type=Path,
        default=SUPPRESS,
        metavar="FILE",
        help=f"the matrix (default: matrix.yaml){remark}",
    )


def parse() -> Namespace:
    """`files` has every matrix that was named, and `file` the one that a command works on."""
    top = parser()
    arguments = top.parse_args()
    named = dict.fromkeys((*arguments.files, *arguments.more_files))
    arguments.files = list(named) or [Path("matrix.yaml")]
    arguments.file = arguments.files[0]
    if arguments.command and (arguments.check or arguments.lintrunner):
        top.error(f"--check and --lintrunner do not apply to `{arguments.command}`")
    if arguments.command and len(arguments.files) > 1:
        top.error(f"`{arguments.command}` takes one matrix, and -f names {len(arguments.files)}")
    return arguments
