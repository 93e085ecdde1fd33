"""What a job can fetch. It has neither an SSH key nor a token when it installs gen-ci."""

import logging
import os
import re
import tempfile
from pathlib import Path

from gen_ci.errors import SurroundingsError
from gen_ci.system.git import git

FETCH_TIMEOUT_SECONDS = 30

_SSH = re.compile(r"(?:git\+)?ssh://(?:[^/@]+@)?([^/:]+)(?::\d+)?/|(?:[^/@]+@)?([^/:]+):(?!//)/?")

log = logging.getLogger(__name__)


def is_ssh(url: str) -> bool:
    return bool(_SSH.match(url))


def without_login(url: str) -> str:
    """The address of the same repository, with no SSH, user or token."""
    if ssh := _SSH.match(url):
        return f"https://{ssh[1] or ssh[2]}/{url[ssh.end() :]}"
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)


def can_fetch(url: str, commit: str) -> bool:
    """Try what a job does, without this user's git settings and saved passwords."""
    kept = {name: text for name, text in os.environ.items() if not re.match("GIT_|SSH_", name)}
    with tempfile.TemporaryDirectory() as home:
        anonymous = {"HOME": home, "XDG_CONFIG_HOME": home, "GIT_CONFIG_NOSYSTEM": "1"}
        git(Path(home), "init", "--bare", "--template=")
        fetch = "--git-dir=.", "fetch", "--quiet", "--depth=1", "--", url, commit
        try:
            git(Path(home), *fetch, environment=kept | anonymous, timeout=FETCH_TIMEOUT_SECONDS)
        except SurroundingsError as error:
            log.debug("cannot fetch %s from %s: %s", commit, url, error)
            return False
    return True
