"""Where a job works, and what its children see."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gen_ci.environment import setting, without_credentials
from gen_ci.errors import InputError, InvalidFileError, SurroundingsError
from gen_ci.execution.secrets import Secrets
from gen_ci.matrix.reader import Problem
from gen_ci.matrix.stages import BUILD_FOLDER
from gen_ci.matrix.values import expand
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.pipeline.project import Project
from gen_ci.progress import Progress
from gen_ci.resources import RUNNER


class Workspace(NamedTuple):
    project: Project
    job: Job
    variables: dict[str, str]  # the whole environment of its children
    configured: list[str]  # names of those that the toolchain and the stage set
    private: list[Path]  # the toolchain and its licence
    secrets: Secrets

    @property
    def root(self) -> Path:
        return self.project.root

    @property
    def build_folder(self) -> str:
        return _build_folder(self.job)

    def locate(self, text: str) -> str:
        """In a CMake stage, put the real build folder for `cmake-out`, also after `--option=`."""
        if not self.job.stage.cmake:
            return text
        return re.sub(rf"(^|=)(?:\./)?{BUILD_FOLDER}(?=/|$)", rf"\1{self.build_folder}", text)

    def expand(self, text: str, *keys: str) -> str:
        """`keys` lead to the text in the matrix, for the error if a variable is not set."""
        try:
            return expand(text, self.variables)
        except InputError as error:
            raise self.refusal(str(error), *keys) from None

    def refusal(self, message: str, *keys: str) -> InvalidFileError:
        return self.project.document.error(Problem(keys, message))

    @property
    def stage_keys(self) -> tuple[str, str]:
        return "stages", self.job.key.stage


def require_secrets(names: Iterable[str]) -> None:
    if empty := [name for name in names if not setting(name)]:
        raise SurroundingsError(f"a secret that it declares is empty or unset: {', '.join(empty)}")


def secret_values(names: Iterable[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def prepare(project: Project, job: Job, progress: Progress) -> Workspace:
    """Install the toolchain, and settle the environment."""
    # A laptop may hold every job's secrets at once. Each job sees its own, as in the workflow.
    declared = {name for each in project.jobs.values() for name in each.secrets}
    inherited = without_credentials(os.environ)
    variables = {name: value for name, value in inherited.items() if name not in declared}
    variables.setdefault("PATH", os.defpath)
    variables.pop("GEN_CI_CORE", None)
    variables |= secret_values(job.stage.secrets) | {
        "GEN_CI_ROOT": str(project.root),
        "GEN_CI_RUNNER": str(RUNNER),
        "GEN_CI_BUILD": str(project.root / _build_folder(job)),
    }
    configured, private = list(job.stage.env), []
    if job.key.core:
        from gen_ci.toolchain.provide import provide

        installation = provide(project, job.tools, progress)
        variables |= {"GEN_CI_CORE": job.key.core} | installation.variables
        variables["PATH"] = os.pathsep.join([*installation.path, variables["PATH"]])
        configured += installation.variables
        private = installation.private

    from_secrets = [name for name, text in job.stage.env.items() if _reads_a_secret(text)]
    secrets = Secrets()
    for name, value in secret_values([*job.secrets, *from_secrets]).items():
        secrets.add(f"the secret {name}", value)
    workspace = Workspace(project, job, variables, configured, private, secrets)
    for name, text in job.stage.env.items():
        if "${{" not in text:
            variables[name] = workspace.expand(text, *workspace.stage_keys, "env", name)
        elif name in inherited:
            variables[name] = inherited[name]
    guard_licences(workspace)
    return workspace


def guard_licences(workspace: Workspace) -> None:
    """FlexNet reads LM_LICENSE_FILE and <vendor>_LICENSE_FILE: files, folders and servers."""
    lists = (text for name, text in workspace.variables.items() if name.endswith("_LICENSE_FILE"))
    for place in filter(None, os.pathsep.join(lists).split(os.pathsep)):
        if os.access(path := workspace.root / place, os.R_OK):
            for file in filter(Path.is_file, (path, *path.glob("*.lic"))):
                workspace.secrets.add(f"the licence {file}", os.fsdecode(file.read_bytes()))


def _build_folder(job: Job) -> str:
    return f"{WORK_FOLDER}/build/{job.id}"


def _reads_a_secret(text: str) -> bool:
    return bool(re.search(r"(?is)\$\{\{.*\b(secrets\s*[.[]|github\.token\b)", text))
