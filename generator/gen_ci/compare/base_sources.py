"""Checks a base commit out as the workflow would, and leaves the user's repository as it is."""

import base64
import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from gen_ci.errors import SurroundingsError
from gen_ci.folder.repository import borrow_repository
from gen_ci.folder.sources import git_list, pins_of, wants_submodule
from gen_ci.pipeline.job import WORK_FOLDER, Job
from gen_ci.system.children import Children
from gen_ci.system.environment import GIT_TOKEN, in_actions, setting
from gen_ci.system.git import commit_of, git, git_settings, without_repository
from gen_ci.system.process import Child


class BaseCheckout:
    """`original` is the checkout that has the objects. Stopping `children` ends any fetch."""

    def __init__(self, job: Job, original: Path, folder: Path, children: Children) -> None:
        self._job, self._original, self._folder, self._children = job, original, folder, children
        self._server = setting("GITHUB_SERVER_URL") if in_actions() else None

    def check_out(self, commit: str, prefix: str = "") -> None:
        """With the submodules that the job names."""
        job, top = self._job, self._folder / prefix
        borrow_repository(self._original / prefix, top, commit, history=job.stage.history)
        # With `lfs`, one download with the job's token comes next, in place of one for each file.
        pulls_lfs = job.stage.lfs and not prefix
        variables = os.environ | ({"GIT_LFS_SKIP_SMUDGE": "1"} if pulls_lfs else {})
        self._fetch("files", top, ["read-tree", "-u", "--reset", commit], variables)
        if pulls_lfs:  # it downloads only what the original lacks
            for command in ["lfs", "install", "--local", "--skip-repo"], ["lfs", "pull"]:
                self._fetch("Git LFS files", top, command, _logged_in(self._server))
        for name, pinned in self._submodules(prefix).items():
            if commit_of(self._original / prefix / name, pinned):
                self.check_out(pinned, f"{prefix}{name}/")
            else:
                self._fetch_submodule(prefix, name)

    def _submodules(self, prefix: str) -> dict[str, str]:
        pins = pins_of(self._folder / prefix)
        return {n: pins[n] for n in pins if wants_submodule(self._job, prefix + n, prefix)}

    def _fetch_submodule(self, prefix: str, name: str) -> None:
        top, only = self._folder / prefix, ("--", f":(literal){name}")
        git(top, "submodule", "init", *only)
        git(top, "submodule", "sync", *only)  # the change may have given it another address
        if self._server:
            _replace_ssh(top, self._server)
        update = ["-c", "protocol.file.allow=always", "submodule", "update", "--checkout"]
        variables = _logged_in(self._server)
        self._fetch(f"submodule {prefix}{name}", top, [*update, "--depth=1", *only], variables)
        for nested in self._submodules(inner := f"{prefix}{name}/"):
            self._fetch_submodule(inner, nested)

    def _fetch(self, what: str, top: Path, arguments: list[str], variables: dict[str, str]) -> None:
        """A server may never answer, so this git is one of the job's programs."""
        variables = without_repository(variables) | {"GIT_TERMINAL_PROMPT": "0"}
        with Child(["git", *arguments], top, variables, self._children) as child:
            said = b"".join(child.output()).decode(errors="replace").strip()
        if self._children.stopped.is_set():
            said = "git had not finished when the job had to end"
        elif not child.exit_code:
            return
        elif self._server:
            said += f"\n  if that needs another token, give the stage the secret {GIT_TOKEN}"
        raise SurroundingsError(f"cannot fetch the base's {what}: {said}")


def _replace_ssh(top: Path, server: str) -> None:
    """A job has no SSH key, so actions/checkout does this for the head, during its own step."""
    ssh = f"git@{urlsplit(server).hostname}:"
    for key, url in git_settings(top, r"^submodule\..*\.url$"):
        if url.startswith(ssh):
            git(top, "config", key, f"{server}/{url.removeprefix(ssh)}")


def _logged_in(server: str | None) -> dict[str, str]:
    """An environment in which git sends the job's token to that server alone, and saves none."""
    if not (server and (token := setting(GIT_TOKEN))):
        return dict(os.environ)
    login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    count = int(setting("GIT_CONFIG_COUNT") or 0)
    return os.environ | {
        "GIT_CONFIG_COUNT": str(count + 1),
        f"GIT_CONFIG_KEY_{count}": f"http.{server}/.extraHeader",
        f"GIT_CONFIG_VALUE_{count}": f"Authorization: basic {login}",
    }


def copy_untracked(checkout: Path, target: Path) -> None:
    """What the workflow's own steps have added to its checkout, such as an SDK."""
    for name in git_list(checkout, "--others", "--directory", f"--exclude=/{WORK_FOLDER}"):
        source, copy = checkout / name, target / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            shutil.copytree(source, copy, symlinks=True)
        else:
            shutil.copy2(source, copy, follow_symlinks=False)
