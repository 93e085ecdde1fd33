"""Asks CMake itself what a CMakePresets.json says."""

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gen_ci.errors import InputError


class Preset(NamedTuple):
    options: dict[str, str]  # its cache variables, without their types
    environment: dict[str, str]


def preset_names(source: Path, variables: Mapping[str, str]) -> list[str]:
    listing = _ask(source, variables, "--list-presets=configure")
    return re.findall(r'(?m)^  "(.+?)"(?: +- .*)?$', listing)


def read_preset(source: Path, name: str, variables: Mapping[str, str]) -> Preset:
    """With -N, CMake only prints what the preset sets."""
    listing = _ask(source, variables, f"--preset={name}", "-N")
    sections = listing.partition("Preset environment variables:")[::2]
    setting = re.compile(r'(?m)^  ([^\s:=]+)(?::\w+)?="(.*)"$')
    return Preset(*(dict(setting.findall(section)) for section in sections))


def _ask(source: Path, variables: Mapping[str, str], *arguments: str) -> str:
    import cmake

    answer = subprocess.run(
        [f"{cmake.CMAKE_BIN_DIR}/cmake", "-S", source, *arguments],
        env=variables,
        capture_output=True,
        text=True,
        errors="surrogateescape",
    )
    if answer.returncode:
        raise InputError(f"CMake cannot read its presets: {' '.join(answer.stderr.split())}")
    return answer.stdout
