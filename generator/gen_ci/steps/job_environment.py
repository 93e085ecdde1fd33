"""Settles a job's environment, which is the same on a laptop and in the workflow."""

import logging
import os
import re
from collections.abc import Iterable, Mapping

from gen_ci.errors import SurroundingsError
from gen_ci.folder.job_folder import JobFolder
from gen_ci.guard.programs_on_path import installed_programs
from gen_ci.guard.secrets import Secrets
from gen_ci.matrix.cache import DOWNLOADS_FOLDER
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.progress import Progress
from gen_ci.resources import RUNNER
from gen_ci.steps.python import make_python
from gen_ci.steps.workspace import Workspace
from gen_ci.system.children import Children
from gen_ci.system.environment import in_actions, setting, without_credentials
from gen_ci.system.git import without_repository
from gen_ci.system.tree import remove
from gen_ci.toolchain.provide import Installation, provide

_log = logging.getLogger(__name__)


def require_secrets(names: Iterable[str]) -> None:
    if empty := [name for name in names if not setting(name)]:
        raise SurroundingsError(f"a secret that it declares is empty or unset: {', '.join(empty)}")


def secret_values(names: Iterable[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def inherited_variables(project: Project, environment: Mapping[str, str]) -> dict[str, str]:
    """What every job gets of gen-ci's own environment."""
    # A laptop may hold every job's secrets at once. Each job sees its own, as in the workflow.
    hidden = {"GEN_CI_CORE", *(name for each in project.jobs.values() for name in each.secrets)}
    if not in_actions():
        hidden |= _secrets_in_expressions(project)
    inherited = without_repository(without_credentials(environment))
    return {name: value for name, value in inherited.items() if name not in hidden}


def install_toolchain(
    project: Project, job: Job, folder: JobFolder, progress: Progress
) -> Installation:
    is_cached = folder.path == project.root and job.stage.cache and not job.licensed
    return provide(
        _as_seen_by_toolchain(project, job, folder),
        job.tools,
        progress,
        _given(job) | _own(job, folder),
        downloads=project.root / DOWNLOADS_FOLDER if is_cached else None,
        alone=bool(job.setup),  # which may patch it
    )


def prepare(
    project: Project,
    job: Job,
    folder: JobFolder,
    environment: Mapping[str, str],
    children: Children,
    progress: Progress,
) -> Workspace:
    """Install the job's toolchain and Python. Its variables start from `environment`."""
    installation = install_toolchain(project, job, folder, progress)
    if job.stage.python:
        # It is there already in an incremental run, or if `before` steps have used it.
        is_there = folder.setup_notes is not None or (in_actions() and job.stage.before)
        if not (is_there and (folder.python / "bin/python").exists()):
            make_python(job, folder.python, progress)
        installation.variables["VIRTUAL_ENV"] = str(folder.python)
        installation.path.append(str(folder.python / "bin"))

    given, own = _given(job), _own(job, folder)
    inherited = inherited_variables(project, environment) | secret_values(job.stage.secrets)
    variables = installation.applied_to(inherited | {"PWD": str(folder.path)} | given | own)
    remove(folder.scratch)
    folder.scratch.mkdir(parents=True)
    workspace = Workspace(
        project,
        job,
        folder,
        variables,
        installation,
        Secrets(),
        children,
        reports=project.root / job.reports_folder,
        uses_ccache=bool(job.stage.cache and job.stage.cache.ccache),
    )
    for name, text, place in job.environment:
        variables[name] = workspace.expand(text, place) if "$ENV{" in text else given[name]

    from_secrets = [name for name, text, _ in job.environment if _reads_a_secret(text)]
    for name, value in secret_values([*job.secrets, *from_secrets]).items():
        workspace.secrets.add(f"the secret {name}", value, name)
    guard_licences(workspace)
    if _log.isEnabledFor(logging.DEBUG):
        for name in sorted(variables.keys() & {*workspace.configured, *own, *job.secrets, "PATH"}):
            _log.debug("%s: %s=%s", job.id, name, workspace.quoted([variables[name]]))
    return workspace


def guard_licences(workspace: Workspace) -> None:
    """FlexNet reads LM_LICENSE_FILE and <vendor>_LICENSE_FILE: files, folders and servers."""
    lists = (text for name, text in workspace.variables.items() if name.endswith("_LICENSE_FILE"))
    for place in filter(None, os.pathsep.join(lists).split(os.pathsep)):
        path = workspace.root / place
        for file in (path, *path.glob("*.lic")) if os.access(path, os.R_OK) else ():
            if file.is_file() and os.access(file, os.R_OK):
                workspace.secrets.add(f"the licence {file}", os.fsdecode(file.read_bytes()))


def guard_programs(workspace: Workspace) -> None:
    """Keep a licensed toolchain private that is on PATH, now that `setup` has installed it."""
    toolchain, installation = workspace.job.tools.toolchain, workspace.installation
    if toolchain.archive or toolchain.installed or not (toolchain.license or toolchain.secrets):
        return
    # What lies in the project is the user's own, unless the toolchain's `setup` put it on PATH.
    roots = workspace.root, workspace.project.root
    added = workspace.exports.path if toolchain.setup else []
    named = (text for text in installation.variables.values() if os.path.isfile(text))  # noqa: PTH113
    places = [
        place
        for text in (*workspace.variables["PATH"].split(os.pathsep), *named)
        if text in added or not any(map((workspace.root / text).is_relative_to, roots))
        if (place := workspace.root / text) not in roots
    ]
    open_folders = [workspace.folder.python, *installation.public]
    installation.private += installed_programs(places, open_folders)


def _given(job: Job) -> dict[str, str]:
    """The workflow sets these for the whole job, so a toolchain's `env` can use them too."""
    return {
        name: os.environ.get(name, job.defaults.get(name, "")) if "${{" in text else text
        for name, text, _ in job.environment
        if "$ENV{" not in text
    }


def _own(job: Job, folder: JobFolder) -> dict[str, str]:
    return {
        "GEN_CI_ROOT": str(folder.path),
        "GEN_CI_RUNNER": str(RUNNER),
        "GEN_CI_BUILD": str(folder.path / job.build_folder),
        **({"GEN_CI_CORE": job.key.core} if job.key.core else {}),
    }


def _secrets_in_expressions(project: Project) -> set[str]:
    """The secrets that expressions name, and the variables that `env` fills from them."""
    expressions = " ".join(re.findall(r"\$\{\{(.*?)\}\}", repr(project.document.data)))
    named = re.findall(r"\bsecrets(?:\.|\[\W+)(\w+)", expressions)
    settings = (each for job in project.jobs.values() for each in job.environment)
    filled = (name for name, text, _ in settings if _reads_a_secret(text))
    return {*named, *filled} - {"PATH", "HOME"}


def _as_seen_by_toolchain(project: Project, job: Job, folder: JobFolder) -> Project:
    """A relative `installed` folder is the job's own, unless git ignores it."""
    installed = job.tools.toolchain.installed
    place = installed and (setting(installed.variable) or installed.default)
    return (
        project._replace(root=folder.path) if place and (folder.path / place).is_dir() else project
    )


def _reads_a_secret(text: str) -> bool:
    return bool(re.search(r"(?is)\$\{\{.*\b(secrets\s*[.[]|github\.token\b)", text))
