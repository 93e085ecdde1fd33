"""Cadence's Xtensa tools: their folders, the core registry, and the variables they read."""

import hashlib
import os
import re
import socket
from collections.abc import Mapping
from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.pipeline.tools import Tools
from gen_ci.progress import Progress
from gen_ci.system.process import answer_of
from gen_ci.toolchain import cache, licenses
from gen_ci.toolchain.archives import Installer
from gen_ci.toolchain.params import relocate

LICENSE_VARIABLE = "XTENSAD_LICENSE_FILE"
CORE_LICENSE = "misc/license.dat"
_LONGEST_HOST_NAME = 46


class Xtensa:
    def home(self, folder: Path) -> Path:
        """The XtensaTools folder, which is `folder` or at most two levels below it."""
        return folder if folder.name == "XtensaTools" else _find_one(folder, "XtensaTools")

    def program_folders(self, folder: Path) -> list[Path]:
        return [self.home(folder) / "bin"]

    def variables(
        self, folder: Path, tools: Tools, installer: Installer, so_far: Mapping[str, str]
    ) -> dict[str, str]:
        assert tools.config
        home, name = self.home(folder), tools.config.name
        registry = home / "config"
        licence = so_far.get(licenses.VARIABLE if tools.toolchain.license else LICENSE_VARIABLE)
        if archive := tools.config.archive:
            core = _find_core(installer.install(archive), name)
            registry = _build_registry(home, core, name, installer, private=archive.is_private)
            licence = licence or str(core / CORE_LICENSE)
        return ({LICENSE_VARIABLE: licence} if licence else {}) | {
            "XTENSA_TOOLCHAIN": str(home.parent.parent),
            "TOOLCHAIN_VER": home.parent.name,
            "XTENSA_SYSTEM": str(registry),
            "XTENSA_CORE": name,
            "CADENCE_OPT_FLAG": _kernel_option({each.name: each.text for each in tools.cmake}),
        }

    def check(
        self, folder: Path, own: Mapping[str, str], whole: Mapping[str, str], progress: Progress
    ) -> None:
        _check_license(own)
        _check_compiler(self.home(folder), whole, progress)

    def check_archive(self, tools: Tools, key: str, unpacked: Path) -> None:
        if tools.toolchain.archive and tools.toolchain.archive.key == key:
            _require_compiler(self.home(unpacked))
        if tools.config and tools.config.archive and tools.config.archive.key == key:
            core = _find_core(unpacked, tools.config.name)
            _relocated_params(unpacked, core, tools.config.name)
            is_set = any(each.name == LICENSE_VARIABLE for each in tools.environment)
            if not (tools.toolchain.license or is_set):
                _check_license({LICENSE_VARIABLE: str(core / CORE_LICENSE)})


def _find_core(folder: Path, name: str) -> Path:
    """The core's folder. It is searched for, since its release may differ from the tools'."""
    return _find_one(folder, f"{name}/config").parent


def _find_one(folder: Path, path: str) -> Path:
    found = sorted({each.resolve() for each in (*folder.glob(path), *folder.glob(f"*/{path}"))})
    if len(found) == 1:
        return found[0]
    there = ", ".join(map(str, found or sorted(each.name for each in folder.glob("*/"))[:10]))
    raise SurroundingsError(
        f"expected one <release>/{path} in {folder}, but it holds {there or 'no folders'}"
    )


def _relocated_params(tools: Path, core: Path, name: str) -> bytes:
    file = core / "config" / f"{name}-params"
    if not file.is_file():
        raise SurroundingsError(f"there is no {file}, so this is not the archive of {name}")
    return relocate(file.read_bytes(), file, tools, core)


def _build_registry(
    tools: Path, core: Path, name: str, installer: Installer, *, private: bool
) -> Path:
    params = _relocated_params(tools, core, name)

    def fill(draft: Path) -> None:
        for each in (name, "default"):
            (draft / f"{each}-params").write_bytes(params)

    digest = hashlib.sha256(params).hexdigest()[:16]
    folder = cache.root(private=private) / "registries" / digest
    return installer.ensure(folder, fill, private=private)


def _kernel_option(options: Mapping[str, str]) -> str:
    """The option that selects the core's kernels, which ExecuTorch's scripts pass as -D<it>=ON.

    If there is none it is empty, and so replaces a value left in the shell by another core.
    """
    for option, value in options.items():
        match = re.fullmatch(r"(EXECUTORCH_\w+_OPT)(:\w+)?", option)
        if match and value.upper() in ("ON", "TRUE", "YES", "Y", "1"):
            return match[1]
    return ""


def _require_compiler(tools: Path) -> Path:
    compiler = tools / "bin" / "xt-clang"
    if not os.access(compiler, os.X_OK):
        raise SurroundingsError(f"cannot run {compiler}: it is missing or not executable")
    return compiler


def _check_compiler(tools: Path, environment: Mapping[str, str], progress: Progress) -> None:
    """Run the compiler once, so that a broken one fails here and not deep inside a build."""
    compiler = _require_compiler(tools)
    exit_code, lines = answer_of([compiler, "--version"], environment)
    if exit_code or not lines:
        heading = f"`{compiler} --version` ended with {exit_code}, saying:"
        raise SurroundingsError("\n  ".join([heading, *(lines[:20] or ["nothing"])]))
    progress.note(f"{environment['XTENSA_CORE']}: {lines[0]}")
    if len(socket.gethostname()) > _LONGEST_HOST_NAME:
        progress.note(
            f"this host's name has more than {_LONGEST_HOST_NAME} characters, for which "
            "RJ-2025.5 refuses its licence with `No such feature exists`"
        )


def _check_license(environment: Mapping[str, str]) -> None:
    """FlexNet takes a list of files, folders and `port@host` servers, and needs one of them."""
    listed = environment.get(LICENSE_VARIABLE)
    places = listed.split(os.pathsep) if listed else []
    if places and not any(re.match(r"\d*@", each) or Path(each).exists() for each in places):
        raise SurroundingsError(
            f"the licence file {listed} does not exist: if the core's archive has none, "
            "give the toolchain a `license` with a `secret` or a `server`"
        )
