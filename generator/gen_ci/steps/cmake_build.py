"""Configures and builds a CMake stage."""

import hashlib
import json
import logging
import re
from collections.abc import Callable
from pathlib import Path

import cmake
import ninja

from gen_ci.matrix.stages import CMake
from gen_ci.pipeline.job import cmake_variable
from gen_ci.steps import ccache
from gen_ci.steps.shell import Shell
from gen_ci.steps.workspace import Workspace
from gen_ci.system.cmake_presets import read_preset

_log = logging.getLogger(__name__)

_STAMP = ".gen-ci-configuration"
_CACHE_ENTRY = re.compile(r"^(CMAKE_BUILD_TYPE|CMAKE_CONFIGURATION_TYPES):\w+=(.*)", re.MULTILINE)


def build(
    workspace: Workspace, settings: CMake, shell: Shell, processors: Callable[[], int]
) -> None:
    """`processors` tells how many the build may use at the moment."""
    workspace.variables["PATH"] = f"{link_tools(workspace)}:{workspace.variables['PATH']}"
    job, variables = workspace.job, dict(workspace.variables)
    for name, text in settings.env.items():
        variables[name] = workspace.expand(text, job.place("cmake", "env", name), variables)

    def expand(text: str, *keys: str) -> str:
        return workspace.expand(text, job.place("cmake", *keys), variables)

    source, folder = expand(settings.source, "source"), workspace.root / job.build_folder
    if not (workspace.root / source / "CMakeLists.txt").is_file():
        message = f"there is no CMakeLists.txt in {workspace.project.root / source}"
        raise workspace.error(job.place("cmake", "source"), message)
    options = {}
    if settings.toolchain_file:
        file = expand(settings.toolchain_file, "toolchain_file")
        if not (workspace.root / file).is_file():
            raise workspace.error(job.place("cmake", "toolchain_file"), f"there is no file {file}")
        options["CMAKE_TOOLCHAIN_FILE"] = str(workspace.root / file)
    for name, text, place in job.cmake_options:
        options.pop(cmake_variable(name), None)
        options[name] = workspace.expand(text, place, variables)
    if settings.models:
        _tailor_to_models(workspace, [expand(each, "models") for each in settings.models], options)

    variables |= (launchers := ccache.launchers(workspace, variables))
    _log.debug("%s: gen-ci %s ccache to CMake", job.id, "gives" if launchers else "does not give")
    generator = variables.get("CMAKE_GENERATOR") or "Ninja"
    configure = ["cmake", "-S", str(workspace.root / source), "-B", str(folder)]
    # -G would override a preset's own generator, and the variable does not.
    configure += [f"--preset={settings.preset}"] if settings.preset else ["-G", generator]
    defaults = {"CMAKE_GENERATOR": generator} if settings.preset else {}
    configure += [f"-D{name}={_verbatim(value)}" for name, value in options.items()]
    title = f"cmake -S {source} -B {job.build_folder}"
    # Only an incremental run finds a stamp. The build tool then configures again when it must.
    stamp, digest = folder / _STAMP, _digest(workspace, configure, variables)
    if not (stamp.exists() and stamp.read_text() == digest):
        stamp.unlink(missing_ok=True)
        shell.run([*configure, "--fresh"], title, variables | defaults)
        stamp.write_text(digest)

    command = ["cmake", "--build", job.build_folder]
    cache = dict(_CACHE_ENTRY.findall((folder / "CMakeCache.txt").read_text(errors="replace")))
    wanted = cache.get("CMAKE_BUILD_TYPE") or variables.get("CMAKE_BUILD_TYPE")
    if wanted and (offered := cache.get("CMAKE_CONFIGURATION_TYPES")):  # a multi-config generator
        command += ["--config", wanted]
        if wanted not in offered.split(";"):
            added = f"-DCMAKE_CONFIGURATION_TYPES={offered};{wanted}"
            shell.run([*configure, added], f"{title} {added}", variables | defaults)
    if settings.preset:  # CMake hands its `environment` to the build only through a build preset
        variables |= read_preset(workspace.root / source, settings.preset, variables).environment
    if not variables.get("CMAKE_BUILD_PARALLEL_LEVEL"):
        command += ["--parallel", str(processors())]
    if settings.targets:
        command += ["--target", *settings.targets]
    shell.run(command, " ".join(command), variables)


def link_tools(workspace: Workspace) -> Path:
    """A folder of links for PATH, since ninja's own folder also holds gen-ci's Python."""
    folder = workspace.scratch / "tools"
    folder.mkdir(parents=True, exist_ok=True)
    homes = {"cmake": cmake.CMAKE_BIN_DIR, "ctest": cmake.CMAKE_BIN_DIR, "ninja": ninja.BIN_DIR}
    for name, home in homes.items():
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(Path(home, name))
    return folder


def _spelling(options: dict[str, str], variable: str) -> str:
    """The option that sets a variable, with the type that the user gave it."""
    return next((name for name in options if cmake_variable(name) == variable), variable)


def _tailor_to_models(workspace: Workspace, patterns: list[str], options: dict[str, str]) -> None:
    models: list[Path] = []
    for pattern in patterns:
        # The models come from an earlier stage, so `cmake-out` is not this job's build folder.
        files = [pattern] if (workspace.root / pattern).exists() else workspace.glob(pattern)
        if not files:
            raise workspace.error(workspace.job.place("cmake", "models"), f"no file is {pattern}")
        models += (workspace.root / file for file in files)
    additions = workspace.project.hooks.cmake_additions(models)
    options |= additions.options
    name = _spelling(options, "CMAKE_PROJECT_INCLUDE")
    options[name] = ";".join(filter(None, [options.get(name), str(additions.script)]))


def _verbatim(value: str) -> str:
    """From a -D value, CMake strips trailing blanks and then one pair of single quotes."""
    return f"'{value}'" if value.endswith(("'", " ", "\t", "\r")) else value


def _digest(workspace: Workspace, command: list[str], variables: dict[str, str]) -> str:
    """Of all that gen-ci itself tells CMake."""
    chosen = {name: variables.get(name) for name in sorted(workspace.configured)}
    settings = cmake.__version__, workspace.installation.identity, command, chosen
    return hashlib.sha256(json.dumps(settings).encode()).hexdigest()
