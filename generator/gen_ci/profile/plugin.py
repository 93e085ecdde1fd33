"""Builds the plugin for the QEMU at hand, and puts it on a simulator's command line."""

import hashlib
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.system.process import answer_of

SOURCE = Path(__file__).with_name("plugin.c")
INTERFACES = 1, 2, 7  # each is a version at which QEMU stopped accepting older plugins

_QEMU = re.compile(r"(.*/)?qemu-system-[\w.-]+")


class CannotProfileError(Exception):
    """Its text says why. It fails no test."""


class Plugin:
    def __init__(
        self, command: Sequence[str], folder: Path, variables: Mapping[str, str], cache: Path
    ) -> None:
        """`command` would run in `folder` with `variables`."""
        self._position = next((n for n, word in enumerate(command) if _QEMU.fullmatch(word)), -1)
        if self._position < 0:
            raise CannotProfileError("its command starts no `qemu-system-*`")
        qemu = command[self._position]
        for interface in INTERFACES:
            self._library = _build(interface, cache)
            trial = [qemu, "-M", "none", "-display", "none", "-plugin", _option(self._library)]
            if (refusal := _failure(trial, folder, variables)) is None:
                return
        raise CannotProfileError(f"{qemu} does not load the plugin: {refusal}")

    def added_to(self, command: Sequence[str], output: Path) -> list[str]:
        option = f"{_option(self._library)},{_option(output, 'output')}"
        return [*command[: self._position + 1], "-plugin", option, *command[self._position + 1 :]]


def _option(path: Path, name: str = "file") -> str:
    return f"{name}={str(path).replace(',', ',,')}"


def _build(interface: int, cache: Path) -> Path:
    digest = hashlib.sha256(SOURCE.read_bytes()).hexdigest()[:16]
    library = cache / f"{digest}-{os.uname().machine}-{interface}.so"
    if not library.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as folder:
            command = ["cc", "-O2", "-shared", "-fPIC", f"-DINTERFACE={interface}", str(SOURCE)]
            # Not with the job's variables, in which `cc` may be a cross compiler.
            if failure := _failure([*command, "-o", "plugin.so"], Path(folder), os.environ):
                raise CannotProfileError(f"the plugin needs a C compiler for this host: {failure}")
            Path(folder, "plugin.so").replace(library)
    return library


def _failure(command: list[str], folder: Path, variables: Mapping[str, str]) -> str | None:
    try:
        exit_code, said = answer_of(command, variables, folder)
    except SurroundingsError as error:
        return str(error)
    lines = [line for line in said if "error" in line] or said or [f"{command[0]} failed"]
    return lines[0] if exit_code else None
