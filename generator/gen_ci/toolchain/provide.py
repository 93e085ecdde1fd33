"""Everything that a core's builds and tests need, installed and described."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.matrix.cores import License
from gen_ci.matrix.values import Variable, expand
from gen_ci.pipeline.project import Project
from gen_ci.pipeline.tools import Tools
from gen_ci.progress import Progress
from gen_ci.system.environment import required, setting, without_credentials
from gen_ci.toolchain import layout, licenses
from gen_ci.toolchain.archives import Installer, is_cached
from gen_ci.toolchain.cache import Lease
from gen_ci.toolchain.identity import identity
from gen_ci.toolchain.kinds import KINDS

_log = logging.getLogger(__name__)


@dataclass
class Installation:
    variables: dict[str, str] = field(default_factory=dict)
    path: list[str] = field(default_factory=list)
    """Folders to put in front of PATH."""
    private: list[Path] = field(default_factory=list)
    """Every folder or file that holds a private toolchain or its licence."""
    public: list[Path] = field(default_factory=list)
    """The folders of archives that anyone can download."""
    identity: str = ""
    """A digest that changes whenever the toolchain does."""
    leases: list[Lease] = field(default_factory=list)

    def release(self) -> bool:
        """Call it when the job ends. True if a folder changed while another job shared it."""
        return any([lease.release() for lease in self.leases])  # noqa: C419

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
    needed += (each.token.secret for each in tools.archives if each.token and not is_cached(each))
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
    project: Project,
    tools: Tools,
    progress: Progress,
    given: Mapping[str, str] | None = None,
    downloads: Path | None = None,
    *,
    alone: bool = False,
) -> Installation:
    """Install what is missing or has changed. Several threads may call it at once.

    `given` holds the variables of the job that will use the tools. In `downloads`, the files of
    public archives are kept and looked for. With `alone`, no other running job has the same
    unpacked archives, so this one may change them.
    """
    installer = Installer(project.matrix.store, tools.archives, progress, downloads, alone=alone)
    own = {"GEN_CI_ROOT": str(project.root), "GEN_CI_CORE": tools.core or ""}
    tokens = {archive.token.secret for archive in tools.archives if archive.token}
    inherited = {k: v for k, v in without_credentials(os.environ).items() if k not in tokens}
    try:
        return _assemble(project, tools, installer, inherited | own | dict(given or {}), progress)
    except BaseException:
        for lease in installer.leases.values():
            lease.release()
        raise


def _assemble(
    project: Project,
    tools: Tools,
    installer: Installer,
    environment: Mapping[str, str],
    progress: Progress,
) -> Installation:
    toolchain, kind, result = tools.toolchain, KINDS[tools.toolchain.kind], Installation()
    known = {name: value for name, value in environment.items() if value}
    if toolchain.license:  # first, so that a missing one costs no download
        _add_license(result, toolchain.license)
    for name, archive in tools.further_archives.items():
        result.variables[name] = str(installer.install(archive))

    folder = None
    if toolchain.archive:
        folder = installer.install(toolchain.archive)
    elif toolchain.installed:
        place = expand(_place(toolchain.installed), known | result.variables)
        place = os.path.expanduser(place)  # noqa: PTH111
        folder = layout.existing(project.root / place, tools, "installed")
    if folder:
        _log.debug("the toolchain %s is in %s", tools.name, folder)
        result.variables["GEN_CI_TOOLCHAIN"] = str(folder)
        result.path += map(str, layout.program_folders(folder, tools))
        result.variables |= kind.variables(folder, tools, installer, result.variables)

    installed = [
        each
        for each in (dict.fromkeys([folder, kind.home(folder)]) if folder else ())
        if not any(each.is_relative_to(held.folder) for held in installer.leases.values())
    ]
    result.private += [*installer.private, *installed]
    result.public += installer.public
    programs = map(Path, result.path) if installed else ()
    result.identity = identity(tools, installer.digests, [*installed, *programs])
    result.leases += installer.leases.values()

    for name, text, _ in tools.environment:
        result.variables[name] = expand(text, known | result.variables)
    for each in result.path:
        if os.pathsep in each or "\n" in each:
            raise SurroundingsError(f"{each!r} cannot go on PATH: it holds a colon or line break")
    if folder:
        kind.check(folder, result.variables, result.applied_to(environment), progress)
    return result


def _place(installed: Variable) -> str:
    chosen = setting(installed.variable) or installed.default
    return chosen or required(str(installed.variable), "the toolchain's folder")


def _add_license(result: Installation, source: License) -> None:
    if source.secret:
        result.private.append(file := licenses.file_from_secret(source.secret))
        place = str(file)
    else:
        place = required(str(source.server), "a licence server's port@host")
    result.variables[licenses.VARIABLE] = place
