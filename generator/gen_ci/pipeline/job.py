"""A job of a stage, with every setting that applies to it merged once."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

from gen_ci.matrix.cores import Memory, Simulator
from gen_ci.matrix.model import Matrix
from gen_ci.matrix.reader import KeyPath
from gen_ci.matrix.runner import Runner
from gen_ci.matrix.stages import Stage
from gen_ci.matrix.tests import Test
from gen_ci.matrix.values import Container
from gen_ci.matrix.variants import VariantValue
from gen_ci.pipeline.input_defaults import value_by_default
from gen_ci.pipeline.key import JobKey
from gen_ci.pipeline.tools import NO_CORE, Setting, Tools, settings
from gen_ci.pipeline.variants import Node, Origin

# The workflow's upload and download steps and `gen-ci run` meet in these folders of the root.
WORK_FOLDER = "gen-ci-out"
ARTIFACTS_FOLDER = f"{WORK_FOLDER}/artifacts"
FROM_FOLDER = f"{WORK_FOLDER}/from"  # has a folder for each job whose files are gathered
REPORTS_FOLDER = f"{WORK_FOLDER}/reports"


class IgnoreList(NamedTuple):
    place: KeyPath
    patterns: tuple[str, ...]


class Job(NamedTuple):
    key: JobKey
    id: str
    needs: tuple[str, ...]  # ids, raw jobs' too
    stage: Stage
    tools: Tools
    environment: tuple[Setting, ...]  # they follow the tools' own, by the same rule
    cmake_options: tuple[Setting, ...]  # one for each variable
    tests: Mapping[str, Test]
    family: str | None
    simulator: Simulator | None
    memory: Memory
    ignore: tuple[IgnoreList, ...]  # what its core and its variant add, if they add anything
    variant: Mapping[str, str]  # its value on each axis
    runner: Runner | None
    container: Container | None
    defaults: Mapping[str, str]  # for variables that hold `${{ }}`: the value outside a workflow
    follows_raw_steps: bool  # `before` steps or a template's, which may change its checkout

    @classmethod
    def resolve(cls, matrix: Matrix, node: Node) -> Self:
        key = node.key
        tools = Tools.of(matrix, key.core, variant_toolchain(matrix, node))
        stage, place = matrix.stages[key.stage], ("stages", key.stage)
        core = matrix.cores[key.core] if key.core else NO_CORE
        options = settings(stage.cmake.options, *place, "cmake", "options") if stage.cmake else []
        options += tools.cmake
        environment = [*_identity(node), *settings(stage.env, *place, "env")]
        ignore = [IgnoreList(("cores", str(key.core), "ignore"), tuple(core.ignore))]
        values = variant_values(matrix, node)
        for (owner, axis, name), value in values.items():
            of_value = "stages", owner, "variants", axis, name
            options += settings(value.cmake, *of_value, "cmake")
            environment += settings(value.env, *of_value, "env")
            ignore.append(IgnoreList((*of_value, "ignore"), tuple(value.ignore)))
        tests = {
            name: test.model_copy(update={"broken": test.broken | core.broken.get(name, {})})
            for name, test in stage.tests.items()
            if test.cores is None or key.core in test.cores
        }
        return cls(
            key=key,
            id=key.id,
            needs=node.needs,
            stage=stage,
            tools=tools,
            environment=tuple(environment),
            cmake_options=_last_of_each_variable(options),
            tests=tests,
            family=core.family,
            simulator=core.simulator,
            memory=core.memory,
            ignore=tuple(each for each in ignore if each.patterns),
            variant=node.variant,
            runner=stage.runner or core.runner or matrix.runner,
            container=stage.container or tools.toolchain.container or matrix.container,
            defaults=_defaults(matrix, stage),
            follows_raw_steps=bool(stage.before or matrix.templates),
        )

    @property
    def shard(self) -> tuple[int, int] | None:
        """(2, 4) if it runs the second quarter of its tests."""
        return self.key.shard

    @property
    def setup(self) -> list[str]:
        """The toolchain's scripts, and then the stage's."""
        return [*self.tools.toolchain.setup, *self.stage.setup]

    def gathers(self, need: "Job") -> bool:
        """Whether `need` is one of several jobs of its stage, whose files have the same names."""
        has_further_axis = not need.variant.keys() <= self.variant.keys()
        return bool((need.key.core and not self.key.core) or has_further_axis or need.shard)

    @property
    def concurrency_group(self) -> str | None:
        """Jobs that have the same one never run at the same time."""
        concurrency = self.stage.concurrency
        return concurrency.group.replace("{core}", self.key.core or "") if concurrency else None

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
    def keeps_cache(self) -> bool:
        """Whether the workflow carries a cache of this job from one run to the next."""
        cache = self.stage.cache
        if not cache or (self.licensed and not cache.public):  # forks can read a cache
            return False
        return bool((cache.ccache and self.stage.builds) or cache.folders)

    @property
    def cached_archives(self) -> tuple[str, ...]:
        """The digests of the public archives that the workflow keeps for it."""
        archives = self.tools.archives if self.stage.cache and not self.licensed else ()
        return tuple(sorted({archive.sha256 for archive in archives if archive.sha256}))

    @property
    def secrets(self) -> list[str]:
        """The secrets that `gen-ci run` needs."""
        tools = self.tools
        names = tools.license_secret, *tools.tokens, *tools.toolchain.secrets, *self.stage.secrets
        return [name for name in dict.fromkeys(names) if name]

    @property
    def licensed(self) -> bool:
        """Whether it touches anything that code from a stranger must not."""
        tools, private_image = self.tools, self.container and self.container.password_secret
        has_id_token = tools.uses_store or self.stage.permissions.get("id-token") == "write"
        return bool(has_id_token or self.secrets or tools.toolchain.license or private_image)


def variant_values(matrix: Matrix, node: Node) -> dict[Origin, VariantValue]:
    return {
        each: matrix.stages[each.stage].variants[each.axis][each.value] for each in node.origins
    }


def variant_toolchain(matrix: Matrix, node: Node) -> str | None:
    values = variant_values(matrix, node).values()
    return next((value.toolchain for value in reversed(values) if value.toolchain), None)


def _identity(node: Node) -> list[Setting]:
    """The variables that tell a job's scripts which of its stage's jobs it is."""
    variables = {f"GEN_CI_VARIANT_{axis.upper()}": value for axis, value in node.variant.items()}
    if shard := node.key.shard:
        variables |= {"GEN_CI_SHARD": str(shard[0]), "GEN_CI_SHARDS": str(shard[1])}
    return [Setting(name, text, ("stages", node.key.stage)) for name, text in variables.items()]


def _defaults(matrix: Matrix, stage: Stage) -> dict[str, str]:
    inputs = matrix.triggers.inputs
    values = {
        name: value_by_default(text, inputs) for name, text in stage.env.items() if "${{" in text
    }
    return {name: value for name, value in values.items() if value is not None}


def cmake_variable(option: str) -> str:
    """`NAME` and `NAME:TYPE` set the same variable."""
    return option.partition(":")[0]


def _last_of_each_variable(options: Iterable[Setting]) -> tuple[Setting, ...]:
    return tuple({cmake_variable(option.name): option for option in options}.values())
