"""Sets ccache up so that it saves time and never changes a verdict.

Every command of a job gets these settings, because some projects turn ccache on by themselves.
"""

import hashlib
import json
import os
import shutil
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from gen_ci.steps.workspace import Workspace
from gen_ci.system.files import write_atomically

_HITS, _MISS = ("direct_cache_hit", "preprocessed_cache_hit"), "cache_miss"
# These differ from one machine or job to the next, and tell a compiler nothing.
_PLACES = ("GEN_CI_", "PATH", "VIRTUAL_ENV", "XTENSA_SYSTEM", "XTENSA_TOOLCHAIN")


def launchers(workspace: Workspace, variables: Mapping[str, str]) -> dict[str, str]:
    """The variables that make CMake compile through ccache, if the machine has it."""
    if not (workspace.uses_ccache and shutil.which("ccache", path=variables["PATH"])):
        return {}
    names = (f"CMAKE_{language}_COMPILER_LAUNCHER" for language in ("C", "CXX"))
    return {name: variables.get(name, "ccache") for name in names}


def settings(workspace: Workspace, variables: Mapping[str, str]) -> dict[str, str]:
    if not workspace.uses_ccache:
        return {"CCACHE_DISABLE": "1"}
    key_files = variables.get("CCACHE_EXTRAFILES"), str(_key_file(workspace, variables))
    return {
        # xt-clang takes its core from the environment, which ccache does not look at.
        "CCACHE_EXTRAFILES": os.pathsep.join(filter(None, key_files)),
        # With these, a hit does not depend on the job's folder or the date of the compiler's file.
        "CCACHE_BASEDIR": str(workspace.root.parent),
        "CCACHE_NOHASHDIR": "1",
        "CCACHE_COMPILERCHECK": "content",
        "CCACHE_STATSLOG": str(_log(workspace)),
    }


def hits_and_misses(workspace: Workspace) -> tuple[int, int]:
    log = _log(workspace)
    counts = Counter(log.read_text(errors="replace").split("\n") if log.exists() else ())
    return sum(counts[name] for name in _HITS), counts[_MISS]


def _log(workspace: Workspace) -> Path:
    return workspace.scratch / "ccache.log"


def _key_file(workspace: Workspace, variables: Mapping[str, str]) -> Path:
    job = workspace.job
    of_the_run = {name for name, text, _ in job.environment if "${{" in text and "github." in text}
    names = {*workspace.configured, "XTENSA_CORE"} - of_the_run - {*job.secrets}
    chosen = {
        name: variables.get(name, "").replace(str(workspace.root), ".")
        for name in sorted(names)
        if not (name.startswith(_PLACES) or name.endswith("_LICENSE_FILE"))
    }
    key = json.dumps([workspace.installation.identity, job.key.core, job.key.variant, chosen])
    file = workspace.scratch / "ccache.key"
    write_atomically(file, hashlib.sha256(key.encode()).hexdigest().encode())
    return file
