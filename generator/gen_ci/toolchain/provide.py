"""Everything that a core's builds and tests need, installed and described."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gen_ci.environment import required, setting, without_credentials
from gen_ci.errors import SurroundingsError
from gen_ci.matrix.cores import License, Toolchain
from gen_ci.matrix.values import Variable, expand
from gen_ci.pipeline.project import Project
from gen_ci.pipeline.tools import Tools
from gen_ci.progress import Progress
from gen_ci.toolchain import licenses, xtensa
from gen_ci.toolchain.archives import Installer, is_cached


class Installation(NamedTuple):
    variables: dict[str, str]
    path: list[str]  # folders to put in front of PATH
    private: list[Path]  # every folder or file that holds the toolchain or its licence

    def applied_to(self, environment: Mapping[str, str]) -> dict[str, str]:
        """The environment of a child that uses the toolchain."""
        applied = {**environment, **self.variables}
        applied["PATH"] = os.pathsep.join([*self.path, applied.get("PATH", os.defpath)])
        return applied


def unconfigured(project: Project, tools: Tools) -> str | None:
    """Why to skip a job, if this machine has none of the settings that its tools need.

    With only some of them, the user means to run it, and `provide` names what is missing.
    """
    toolchain, store = tools.toolchain, project.matrix.store
    needed: list[str | None] = [*toolchain.secrets]
    optional: tuple[str, ...] = ()
    if store and any(each.key and not is_cached(each) for each in tools.archives):
        needed.append(store.variables.bucket)
        optional = (store.variables.role,)
    if toolchain.installed and not toolchain.installed.default:
        needed.append(toolchain.installed.variable)
    if toolchain.license:
        needed.append(toolchain.license.secret or toolchain.license.server)
    if not needed or any(map(setting, [*needed, *optional])):
        return None
    return f"its toolchain needs {' and '.join(map(str, needed))}, which this machine does not set"


def provide(
    project: Project, tools: Tools, progress: Progress, given: Mapping[str, str] | None = None
) -> Installation:
    """Install what is missing. `given` holds the variables of the job that will use the tools."""
    toolchain = tools.toolchain
    installer = Installer(project.matrix.store, tools.archives, progress)
    result = Installation({}, [], [])
    own = {"GEN_CI_ROOT": str(project.root), "GEN_CI_CORE": tools.core or ""}
    environment = without_credentials(os.environ) | own | dict(given or {})
    known = {name: value for name, value in environment.items() if value}

    def export(name: str, folder: Path) -> Path:
        result.variables[name] = str(folder)
        result.private.append(folder)
        return folder

    if toolchain.license:  # first, so that a missing one costs no download
        _add_license(result, toolchain.license, toolchain)
    for name, archive in tools.further_archives.items():
        export(name, installer.install(archive))

    folder = xtensa_tools = None
    if toolchain.archive:
        folder = export("GEN_CI_TOOLCHAIN", installer.install(toolchain.archive))
    elif toolchain.installed:
        place = expand(_place(toolchain.installed), known | result.variables)
        place = os.path.expanduser(place)  # noqa: PTH111
        folder = export("GEN_CI_TOOLCHAIN", _existing(project.root / place, tools, "installed"))
    if folder:
        result.path.extend(str(_existing(folder / each, tools, "path")) for each in toolchain.path)
        if toolchain.kind == "xtensa":
            xtensa_tools = xtensa.find_tools(folder)
            _add_xtensa(result, xtensa_tools, tools, installer, progress)

    for name, text, _ in tools.environment:
        result.variables[name] = expand(text, known | result.variables)
    for each in result.path:
        if os.pathsep in each or "\n" in each:
            raise SurroundingsError(f"{each!r} cannot go on PATH: it holds a colon or line break")
    if xtensa_tools:
        xtensa.check_license(result.variables)
        xtensa.check_compiler(xtensa_tools, result.applied_to(environment), progress)
    return result


def _place(installed: Variable) -> str:
    chosen = setting(installed.variable) or installed.default
    return chosen or required(str(installed.variable), "the toolchain's folder")


def _existing(folder: Path, tools: Tools, key: str) -> Path:
    if not folder.is_dir():
        raise SurroundingsError(f"toolchains.{tools.name}.{key}: there is no folder {folder}")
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
    result: Installation, home: Path, tools: Tools, installer: Installer, progress: Progress
) -> None:
    """`home` is the XtensaTools folder."""
    assert tools.config
    name, registry = tools.config.name, home / "config"
    if tools.config.archive:
        unpacked = installer.install(tools.config.archive)
        folder = xtensa.find_core(unpacked, name)
        registry = xtensa.build_registry(home, folder, name, progress)
        result.variables.setdefault(xtensa.LICENSE_VARIABLE, str(folder / "misc/license.dat"))
        result.private.extend([unpacked, registry])
    options = {option.name: option.text for option in tools.cmake}
    result.variables.update(xtensa.variables(home, registry, name, options))
    result.path.append(str(home / "bin"))
    result.private.append(home)  # `installed` may hold only a link to it, and so not cover it
