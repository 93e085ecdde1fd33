"""Starts a matrix from one of the examples."""

import json
import os
import re
import subprocess
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import unquote, urlsplit

from gen_ci.errors import InputError
from gen_ci.matrix.schema import schema_text
from gen_ci.resources import PRESETS

SCHEMA_FILE = ".gen-ci.schema.json"
VENDORED = "./third-party/gen-ci"


def start(path: Path, preset: str) -> str | None:
    """Write the matrix and its schema. Return `tool`, or None if it had to be left as VENDORED."""
    if os.path.lexists(path):
        raise InputError(f"{path} already exists; name another file with -f")
    folder = path.parent.resolve()
    root = next((top for top in (folder, *folder.parents) if (top / ".git").exists()), folder)
    tool = _installed_from(root)
    keys = f"tool: {_quoted(tool or VENDORED)}\n"
    if root != folder:
        keys += f"root: {Path(os.path.relpath(root, folder)).as_posix()}\n"

    text = re.sub(r"(?m)^output:.*\n", "", PRESETS[preset].read_text("utf-8"))
    text = re.sub(r"(?m)^tool:.*\n", lambda _: keys, text)
    folder.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as stream:
        stream.write(f"# yaml-language-server: $schema={SCHEMA_FILE}\n{text}")
    (folder / SCHEMA_FILE).write_text(schema_text(), "utf-8")
    return tool


def _installed_from(root: Path) -> str | None:
    origin = json.loads(distribution("gen-ci").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin:
        return _git_tool(origin["url"], origin["vcs_info"]["commit_id"])
    if "dir_info" not in origin:
        return None  # a wheel does not say where its source is
    source = Path(unquote(urlsplit(origin["url"]).path)).resolve()
    if source.is_relative_to(root):
        return f"./{source.relative_to(root).as_posix()}"
    if not (source / ".git").exists():
        return None
    remote = _git(source, "remote", "get-url", "origin")
    remote = re.sub(r"^git@([^:/]+):", r"https://\1/", remote)
    commit = _git(source, "rev-parse", "HEAD")
    return _git_tool(remote, commit) if commit and re.match("(https|ssh)://", remote) else None


def _git_tool(url: str, commit: str) -> str:
    return f"git+{re.sub(r'^https://[^/]*@', 'https://', url)}@{commit}"  # without any token


def _git(folder: Path, *arguments: str) -> str:
    result = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    return "" if result.returncode else result.stdout.strip()


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if " " in text else text
