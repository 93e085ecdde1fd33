"""Sets ccache up so that it saves time and never changes what is built.

Every command of a job finds ccache_launcher.sh in place of the real ccache, because some projects
turn ccache on by themselves. That script decides what is safe to cache.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from gen_ci.steps.workspace import Workspace
from gen_ci.system.environment import runner_temp
from gen_ci.system.files import write_atomically
from gen_ci.toolchain import cache

LAUNCHER = Path(__file__).with_name("ccache_launcher.sh")
SIZE_IN_WORKFLOW = "500M"  # a repository's caches may hold 10 GB together

_INSTALLED_LAUNCHERS = "ccache-launchers"  # a folder in gen-ci's cache
# These differ from one machine or job to the next, and tell a compiler nothing.
_PLACES = ("GEN_CI_", "PATH", "VIRTUAL_ENV", "XTENSA_SYSTEM", "XTENSA_TOOLCHAIN")


def launchers(workspace: Workspace, variables: Mapping[str, str]) -> dict[str, str]:
    """The variables that make CMake compile through ccache, if the machine has it."""
    if not (workspace.uses_ccache and _real_ccache(variables)):
        return {}
    names = (f"CMAKE_{language}_COMPILER_LAUNCHER" for language in ("C", "CXX"))
    return {name: variables.get(name, "ccache") for name in names}


def settings(workspace: Workspace, variables: Mapping[str, str]) -> dict[str, str]:
    """What to add to a command's variables. An earlier command may have installed ccache."""
    chosen = {"CCACHE_DISABLE": "1"}
    if not ((real := _real_ccache(variables)) and (launcher := _install_launcher())):
        return chosen
    chosen |= {"GEN_CI_CCACHE": real, "PATH": f"{launcher.parent}{os.pathsep}{variables['PATH']}"}
    if not workspace.uses_ccache or "CCACHE_DISABLE" in variables:
        return chosen

    _files(workspace).mkdir(parents=True, exist_ok=True)
    chosen |= launchers(workspace, variables) | {
        # The launcher alone lifts this, so a call of the real ccache by its path just compiles.
        "CCACHE_DISABLE": "except-through-gen-ci",
        "GEN_CI_CCACHE_FILES": str(_files(workspace)),
        "GEN_CI_CCACHE_KEY": _key(workspace, variables),
    }
    if "CCACHE_DIR" not in variables and (folder := folder_in_workflow(workspace)):
        chosen["CCACHE_DIR"] = str(folder)
        chosen["CCACHE_MAXSIZE"] = variables.get("CCACHE_MAXSIZE", SIZE_IN_WORKFLOW)
        if workspace.job.licensed:  # the guard cannot see through ccache's own compression
            chosen["CCACHE_NOCOMPRESS"] = "1"
    return chosen


def folder_in_workflow(workspace: Workspace) -> Path | None:
    """It lies outside the job's own folders, so that the job's base finds it too."""
    temporary = runner_temp()
    return Path(temporary, "gen-ci-ccache", workspace.job.id) if temporary else None


def hits_and_misses(workspace: Workspace) -> tuple[int, int]:
    """A compilation that the launcher kept from ccache counts as a miss."""
    log = _files(workspace) / "log"
    outcomes = log.read_text().split() if log.exists() else []
    return outcomes.count("hit"), outcomes.count("miss")


def _files(workspace: Workspace) -> Path:
    """Where the launcher keeps its log and its temporary files."""
    return workspace.scratch / "launcher"


def _real_ccache(variables: Mapping[str, str]) -> str | None:
    """If gen-ci itself runs in a job, that job's launcher is on PATH already."""
    found = (shutil.which("ccache", path=folder) for folder in os.get_exec_path(variables))
    return next((path for path in found if path and _INSTALLED_LAUNCHERS not in path), None)


def _install_launcher() -> Path | None:
    """It must outlast the job, since a CMake build folder remembers where it found ccache."""
    script = LAUNCHER.read_bytes()
    version = hashlib.sha256(script).hexdigest()[:16]
    try:
        launcher = cache.create_root() / _INSTALLED_LAUNCHERS / version / "ccache"
        if not launcher.exists():
            write_atomically(launcher, script, 0o755)
    except OSError:
        return None
    return launcher


def _key(workspace: Workspace, variables: Mapping[str, str]) -> str:
    """A compiler may take settings from the environment, as xt-clang takes its core."""
    job = workspace.job
    of_the_run = {name for name, text, _ in job.environment if "${{" in text and "github." in text}
    chosen = {
        name: variables.get(name, "")
        for name in sorted(workspace.configured - of_the_run - {*job.secrets})
        if not (name.startswith(_PLACES) or name.endswith("_LICENSE_FILE"))
    }
    key = json.dumps([workspace.installation.identity, job.key.core, job.key.variant, chosen])
    return hashlib.sha256(key.encode()).hexdigest()
