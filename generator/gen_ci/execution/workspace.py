"""A job at work: its folder, what its children see, and the paths that the matrix gives it."""

import glob
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gen_ci.errors import InputError, InvalidFileError
from gen_ci.execution.folder import Checkout
from gen_ci.execution.process import Child
from gen_ci.execution.secrets import Secrets
from gen_ci.execution.watchdog import Watchdog
from gen_ci.matrix.reader import KeyPath, Problem
from gen_ci.matrix.stages import BUILD_FOLDER
from gen_ci.matrix.values import expand
from gen_ci.pipeline.job import Job
from gen_ci.pipeline.project import Project
from gen_ci.toolchain.provide import Installation


@dataclass
class Workspace:
    project: Project
    job: Job
    folder: Checkout
    variables: dict[str, str]  # the whole environment of its children
    installation: Installation
    secrets: Secrets
    watchdog: Watchdog

    @property
    def root(self) -> Path:
        """Where the matrix's paths start for this job."""
        return self.folder.path

    @property
    def reports(self) -> Path:
        """Its reports folder, which is in the user's checkout."""
        return self.project.root / self.job.reports_folder

    @property
    def configured(self) -> set[str]:
        """The names of the variables that the matrix sets."""
        cmake = self.job.stage.cmake
        own = (setting.name for setting in self.job.environment)
        return {*self.installation.variables, *own, *(cmake.env if cmake else ())}

    def start(self, command: Sequence[str], variables: Mapping[str, str]) -> Child:
        return Child(command, self.root, variables, self.watchdog)

    def locate(self, text: str) -> str:
        """In a CMake stage, put the real build folder for `cmake-out`, also after `--option=`."""
        if not self.job.stage.cmake:
            return text
        return re.sub(rf"(^|=)(?:\./)?{BUILD_FOLDER}(?=/|$)", rf"\1{self.job.build_folder}", text)

    def find(self, pattern: str) -> list[str]:
        """The paths that a path or a glob of the matrix stands for, spelled as the matrix would."""
        located = self.locate(pattern)
        if (self.root / located).exists():  # a name may hold brackets
            return [pattern]
        names = self.glob(located)
        if located == pattern:
            return names
        return [BUILD_FOLDER + name.removeprefix(self.job.build_folder) for name in names]

    def glob(self, pattern: str) -> list[str]:
        found = glob.glob(pattern, root_dir=self.root, recursive=True)  # noqa: PTH207
        return sorted(os.path.normpath(each) for each in found if (self.root / each).exists())

    def expand(self, text: str, place: KeyPath, variables: Mapping[str, str] | None = None) -> str:
        """`place` is that of the text in the matrix, for the error if a variable is not set."""
        try:
            return expand(text, variables or self.variables)
        except InputError as error:
            raise self.error(place, str(error)) from None

    def error(self, place: KeyPath, message: str) -> InvalidFileError:
        return self.project.document.error(Problem(place, message))
