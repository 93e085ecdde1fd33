"""`gen-ci store policy|publish|check`: the commands of the store's owner."""

import json
from argparse import Namespace
from collections.abc import Iterable

from gen_ci.cli.output import say, show
from gen_ci.cli.progress import Console
from gen_ci.errors import InputError, SurroundingsError
from gen_ci.pipeline.project import Project, load
from gen_ci.store.instructions import instructions
from gen_ci.store.inventory import ReportLine

_MARKS = {True: "ok", False: "FAILED", None: "not tried"}


def main(arguments: Namespace) -> int:
    project = load(arguments.file)
    if arguments.action == "policy":
        return _policy(project, arguments)

    from gen_ci.store import check, publish
    from gen_ci.toolchain.layout import check_archive

    if arguments.action == "check":
        return _report(check.check(project, Console(), check_archive))
    if arguments.archives:
        return _report(
            publish.upload(project, arguments.archives, Console(), replace=arguments.replace)
        )
    if arguments.replace:
        raise InputError("--replace needs the files to upload")
    return _report(publish.record(project, Console()))


def _policy(project: Project, arguments: Namespace) -> int:
    trust, read, script, unknown = instructions(
        project, arguments.repository, for_script=arguments.format == "shell"
    )
    if arguments.format == "shell":
        show(script.rstrip())
        return 0
    show(json.dumps({"trust": trust, "read": read}, indent=2))
    if unknown:
        say(
            f"fill in {', '.join(f'${{{name}}}' for name in unknown)}, or set the store's "
            "variables and pass --repository OWNER@ID/NAME@ID"
        )
    return 0


def _report(lines: Iterable[ReportLine]) -> int:
    failed = False
    for subject, is_ok, detail in lines:
        show(f"{_MARKS[is_ok]:<9}  {subject}: {detail}".replace("\n", "\n" + " " * 11))
        failed |= is_ok is False
    return SurroundingsError.exit_code if failed else 0
