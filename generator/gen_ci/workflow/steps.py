"""The steps of a job. They install gen-ci and call it; the logic stays in Python."""

import shlex
from functools import cache
from typing import Any

from gen_ci.matrix.model import git_source
from gen_ci.pipeline.job import ARTIFACTS_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.workflow.pins import actions as pins

Step = dict[str, Any]

UV_VERSION = "0.14.0"


def checkout(submodules: object = False, depth: int = 1) -> Step:
    options: dict[str, Any] = {"persist-credentials": False}
    if submodules:
        options["submodules"] = submodules if submodules == "recursive" else True
    if depth != 1:
        options["fetch-depth"] = depth
    return {"uses": pins.CHECKOUT, "with": options}


@cache
def install(tool: str, in_container: bool = False) -> tuple[Step, ...]:
    if source := git_source(tool):
        folder = '"$RUNNER_TEMP/gen-ci-source"'
        commands = [
            f"git init --quiet {folder}",
            f"git -C {folder} fetch --quiet --depth=1 {shlex.quote(source.url)} {source.commit}",
            f"git -C {folder} checkout --quiet FETCH_HEAD",
        ]
    else:
        folder = shlex.quote(f"./{tool}")
        commands = [f"test -d {folder}/scripts || git submodule update --init --depth=1 {folder}"]
    if in_container:  # where the checkout belongs to another user, and git would refuse it
        commands.insert(0, 'git config --global --add safe.directory "$GITHUB_WORKSPACE"')
    commands.append(f"sh {folder}/scripts/install-in-job")
    return (
        {"uses": pins.SETUP_UV, "with": {"version": UV_VERSION, "enable-cache": False}},
        {"name": "Install gen-ci", "run": "\n".join(commands) + "\n"},
    )


def python(job: Job) -> list[Step]:
    version = job.stage.python
    return [{"uses": pins.SETUP_PYTHON, "with": {"python-version": version}}] if version else []


def work(project: Project, job: Job) -> list[Step]:
    """Receive artifacts, get the toolchain, run the stage, and hand on what it made."""
    steps: list[Step] = [
        {"uses": pins.DOWNLOAD, "with": {"name": need, "path": ARTIFACTS_FOLDER}}
        for need in job.needs
        if need in project.jobs and project.jobs[need].stage.artifacts
    ]
    if job.key.core and (job.tools.toolchain.installed or job.tools.archives):
        secrets = [job.tools.license_secret] if job.tools.license_secret else []
        steps.append({"run": project.command("fetch", job.key.core), **_with_secrets(secrets)})
    steps.append({"run": project.run_command(job), **_with_secrets(job.secrets)})
    if job.stage.artifacts:
        steps.append(_upload(job.id, job.artifact_file, if_missing="error"))
    if job.tests:
        upload = _upload(f"{job.id}.reports", job.reports_folder, if_missing="ignore")
        steps.append({"if": "${{ !cancelled() }}", **upload})
    return steps


def _with_secrets(names: list[str]) -> Step:
    return {"env": {name: f"${{{{ secrets.{name} }}}}" for name in names}} if names else {}


def _upload(name: str, path: str, if_missing: str) -> Step:
    # Without `overwrite`, a job that is run again collides with its first attempt.
    options = {"name": name, "path": path, "if-no-files-found": if_missing, "overwrite": True}
    return {"uses": pins.UPLOAD, "with": options}
