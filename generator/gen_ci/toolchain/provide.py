"""Everything that a core's builds and tests need, installed and described."""

import os
from pathlib import Path
from typing import NamedTuple

from gen_ci.environment import required, setting, without_credentials
from gen_ci.errors import SurroundingsError
from gen_ci.matrix.cores import Core, License, Toolchain
from gen_ci.matrix.project import Project
from gen_ci.matrix.values import Variable, expand
from gen_ci.toolchain import licenses, xtensa
from gen_ci.toolchain.archives import Installer, is_cached
from gen_ci.toolchain.progress import Progress


class Installation(NamedTuple):
    variables: dict[str, str]
    path: list[str]  # folders to put in front of PATH
    private: list[Path]  # every folder or file that holds the toolchain or its licence

    def environment(self) -> dict[str, str]:
        """For a child that uses the toolchain."""
        environment = without_credentials(os.environ) | self.variables
        environment["PATH"] = os.pathsep.join([*self.path, environment.get("PATH", os.defpath)])
        return environment


def unconfigured(project: Project, core_name: str) -> str | None:
    """Why to skip the core, if this machine has none of the settings that its toolchain needs.

    With only some of them, the user means to run it, and `provide` names what is missing.
    """
    core = project.core(core_name)
    toolchain, store = project.matrix.toolchain_of(core), project.matrix.store
    needed: list[str | None] = [*toolchain.secrets]
    optional: tuple[str, ...] = ()
    if store and any(each.key and not is_cached(each) for each in core.all_archives(toolchain)):
        needed.append(store.variables.bucket)
        optional = (store.variables.role,)
    if toolchain.installed and not toolchain.installed.default:
        needed.append(toolchain.installed.variable)
    if toolchain.license:
        needed.append(toolchain.license.secret or toolchain.license.server)
    if not needed or any(map(setting, [*needed, *optional])):
        return None
    return f"its toolchain needs {' and '.join(map(str, needed))}, which this machine does not set"


def provide(project: Project, core_name: str, progress: Progress) -> Installation:
    """Install what is missing. A later variable overrides an earlier one, and may use it."""
    core = project.core(core_name)
    toolchain = project.matrix.toolchain_of(core)
    installer = Installer(project.matrix.store, core.all_archives(toolchain), progress)
    result = Installation({}, [], [])

    def expanded(text: str) -> str:
        known = {name: value for name, value in without_credentials(os.environ).items() if value}
        known |= {"GEN_CI_ROOT": str(project.root), "GEN_CI_CORE": core_name}
        return expand(text, known | result.variables)

    def export(name: str, folder: Path) -> Path:
        result.variables[name] = str(folder)
        result.private.append(folder)
        return folder

    if toolchain.license:  # first, so that a missing one costs no download
        _add_license(result, toolchain.license, toolchain)
    for name, archive in core.archives.items():
        export(name, installer.install(archive))

    folder = tools = None
    if toolchain.archive:
        folder = export("GEN_CI_TOOLCHAIN", installer.install(toolchain.archive))
    elif toolchain.installed:
        place = os.path.expanduser(expanded(_place(toolchain.installed)))  # noqa: PTH111
        folder = export("GEN_CI_TOOLCHAIN", _existing(project.root / place, core, "installed"))
    if folder:
        result.path.extend(str(_existing(folder / each, core, "path")) for each in toolchain.path)
        if toolchain.kind == "xtensa":
            tools = xtensa.find_tools(folder)
            _add_xtensa(result, tools, core, installer, progress)

    for name, text in (*toolchain.env.items(), *core.env.items()):
        result.variables[name] = expanded(text)
    for each in result.path:
        if os.pathsep in each or "\n" in each:
            raise SurroundingsError(f"{each!r} cannot go on PATH: it holds a colon or line break")
    if tools:
        xtensa.check_license(result.variables)
        xtensa.prove(tools, result.environment(), progress)
    return result


def _place(installed: Variable) -> str:
    chosen = setting(installed.variable) or installed.default
    return chosen or required(str(installed.variable), "the toolchain's folder")


def _existing(folder: Path, core: Core, key: str) -> Path:
    if not folder.is_dir():
        raise SurroundingsError(f"toolchains.{core.toolchain}.{key}: there is no folder {folder}")
    return folder.resolve()


def _add_license(result: Installation, source: License, toolchain: Toolchain) -> None:
    if source.secret:
        result.private.append(file := licenses.file_from_secret(source.secret))
        place = str(file)
    else:
        place = licenses.server(str(source.server))
    result.variables[licenses.VARIABLE] = place
    if toolchain.kind == "xtensa":
        result.variables[xtensa.LICENSE_VARIABLE] = place


def _add_xtensa(
    result: Installation, tools: Path, core: Core, installer: Installer, progress: Progress
) -> None:
    assert core.config
    name, registry = core.config.name, tools / "config"
    if core.config.archive:
        unpacked = installer.install(core.config.archive)
        folder = xtensa.find_core(unpacked, name)
        registry = xtensa.build_registry(tools, folder, name, progress)
        result.variables.setdefault(xtensa.LICENSE_VARIABLE, str(folder / "misc/license.dat"))
        result.private.extend([unpacked, registry])
    result.variables.update(xtensa.variables(tools, registry, name, core.cmake))
    result.path.append(str(tools / "bin"))
    result.private.append(tools)  # an installed folder may only link to it
