"""A toolchain together with what one core adds to it."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from gen_ci.matrix.cores import Archive, Core, CoreConfig, Toolchain
from gen_ci.matrix.model import Matrix
from gen_ci.matrix.reader import KeyPath


class Setting(NamedTuple):
    """A variable or a CMake option, with the place in the matrix to name in an error."""

    name: str
    text: str
    place: KeyPath


def settings(values: Mapping[str, str], *place: str) -> list[Setting]:
    return [Setting(name, text, (*place, name)) for name, text in values.items()]


class Tools(NamedTuple):
    """What `gen-ci fetch` installs for a core. With no toolchain, the tools are those on PATH."""

    core: str | None
    name: str | None  # of the toolchain
    toolchain: Toolchain
    config: CoreConfig | None
    further_archives: Mapping[str, Archive]  # by the variable that gets each one's folder
    environment: tuple[Setting, ...]  # a later one overrides an earlier one, and may use it
    cmake: tuple[Setting, ...]  # the core's options

    @classmethod
    def of(cls, matrix: Matrix, core_name: str | None, toolchain_name: str | None = None) -> Self:
        """`toolchain_name` is a variant's, which replaces the core's."""
        core = matrix.cores[core_name] if core_name else NO_CORE
        name = toolchain_name or core.toolchain
        toolchain = matrix.toolchains[name] if name else _ON_PATH
        environment = (
            *settings(toolchain.env, "toolchains", str(name), "env"),
            *settings(core.env, "cores", str(core_name), "env"),
        )
        options = tuple(settings(core.cmake, "cores", str(core_name), "cmake"))
        # An Xtensa core may also be built with another compiler, which has no use for `config`.
        config = None if toolchain_name and not toolchain.takes_config else core.config
        return cls(core_name, name, toolchain, config, core.archives, environment, options)

    @property
    def archives(self) -> list[Archive]:
        of_config = self.config and self.config.archive
        every = self.toolchain.archive, of_config, *self.further_archives.values()
        return [archive for archive in every if archive]

    @property
    def uses_store(self) -> bool:
        return any(archive.key for archive in self.archives)

    @property
    def tokens(self) -> list[str]:
        """The secrets that its private URLs need."""
        return [archive.token.secret for archive in self.archives if archive.token]

    @property
    def license_secret(self) -> str | None:
        return self.toolchain.license.secret if self.toolchain.license else None


_ON_PATH = Toolchain.model_construct()
NO_CORE = Core.model_construct()
