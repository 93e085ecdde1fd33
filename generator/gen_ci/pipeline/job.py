"""A job of a stage, with every setting that applies to it merged once."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

from gen_ci.matrix.cores import Region, Simulator
from gen_ci.matrix.model import Matrix
from gen_ci.matrix.reader import KeyPath
from gen_ci.matrix.stages import Stage
from gen_ci.matrix.tests import Test
from gen_ci.matrix.values import Container
from gen_ci.pipeline.inputs import Inputs
from gen_ci.pipeline.key import JobKey
from gen_ci.pipeline.tools import Setting, Tools, settings

# The workflow's upload and download steps and `gen-ci run` meet in these folders of the root.
WORK_FOLDER = "gen-ci-out"
ARTIFACTS_FOLDER = f"{WORK_FOLDER}/artifacts"
REPORTS_FOLDER = f"{WORK_FOLDER}/reports"


class Job(NamedTuple):
    key: JobKey
    id: str
    needs: tuple[str, ...]  # ids, raw jobs' too
    stage: Stage
    tools: Tools
    environment: tuple[Setting, ...]  # set after the tools' own
    cmake_options: tuple[Setting, ...]  # one for each variable
    tests: Mapping[str, Test]
    family: str | None
    simulator: Simulator | None
    memory: Mapping[str, Region]
    inputs: tuple[Inputs, ...]  # the paths that its own settings name

    @classmethod
    def resolve(
        cls,
        matrix: Matrix,
        key: JobKey,
        needs: tuple[str, ...],
        tools: Tools,
        shared_inputs: tuple[Inputs, ...],
    ) -> Self:
        stage, place = matrix.stages[key.stage], ("stages", key.stage)
        core = matrix.cores[key.core] if key.core else None
        options = settings(stage.cmake.options, *place, "cmake", "options") if stage.cmake else []
        tests = {
            name: test
            for name, test in stage.tests.items()
            if test.cores is None or key.core in test.cores
        }
        return cls(
            key=key,
            id=key.id,
            needs=needs,
            stage=stage,
            tools=tools,
            environment=tuple(settings(stage.env, *place, "env")),
            cmake_options=_last_of_each_variable([*options, *tools.cmake]),
            tests=tests,
            family=core.family if core else None,
            simulator=core.simulator if core else None,
            memory=core.memory if core else {},
            inputs=(*shared_inputs, Inputs.of_core_tests(tests.values())),
        )

    def place(self, *keys: str | int) -> KeyPath:
        """Where a key of its stage is in the matrix."""
        return "stages", self.key.stage, *keys

    @property
    def artifact_file(self) -> str:
        """It is a tar file, because an artifact of Actions loses modes and links."""
        return f"{ARTIFACTS_FOLDER}/{self.id}.tar"

    @property
    def reports_folder(self) -> str:
        return f"{REPORTS_FOLDER}/{self.id}"

    @property
    def build_folder(self) -> str:
        return f"{WORK_FOLDER}/build/{self.id}"

    @property
    def container(self) -> Container | None:
        return self.stage.container or self.tools.toolchain.container

    @property
    def secrets(self) -> list[str]:
        """The secrets that `gen-ci run` needs."""
        names = self.tools.license_secret, *self.tools.toolchain.secrets, *self.stage.secrets
        return [name for name in dict.fromkeys(names) if name]

    @property
    def licensed(self) -> bool:
        """Whether it touches anything that code from a stranger must not."""
        tools, private_image = self.tools, self.container and self.container.password_secret
        return bool(tools.uses_store or self.secrets or tools.toolchain.license or private_image)


def cmake_variable(option: str) -> str:
    """`NAME` and `NAME:TYPE` set the same variable."""
    return option.partition(":")[0]


def _last_of_each_variable(options: Iterable[Setting]) -> tuple[Setting, ...]:
    return tuple({cmake_variable(option.name): option for option in options}.values())
