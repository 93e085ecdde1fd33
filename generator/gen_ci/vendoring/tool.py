"""Gives jobs the running gen-ci: as a commit that they can fetch, or in the repository."""

import shlex
from collections.abc import Callable
from pathlib import Path

from gen_ci.errors import InputError
from gen_ci.matrix.model import git_source
from gen_ci.system.files import sha256_of, write_atomically
from gen_ci.system.git import git, submodule_urls
from gen_ci.vendoring import copy, wheel
from gen_ci.vendoring.fetching import can_fetch, without_login
from gen_ci.vendoring.provenance import Provenance, provenance, remote_url

WHEEL_FOLDER = "third-party"
# That this machine reaches any other host does not show that GitHub's runners do.
REACHABLE_HOST = "https://github.com/"

Say = Callable[[str], None]


def provide(root: Path, current: str | None, say: Say) -> str:
    """Return the value for `tool`. It stays the kind that `current` is, if jobs can use that."""
    running = provenance()
    source = git_source(current) if current else None
    path = None if source else current or _folder_in_repository(root, running)
    if not path:
        if url := _fetchable_url(running, source.url if source else None):
            return f"git+{url}@{running.commit}"
        return _give_wheel(root, Path(WHEEL_FOLDER), say)
    if path.endswith(".whl"):
        return _give_wheel(root, Path(path).parent, say)
    if url := submodule_urls(root).get(path):
        if url.startswith(("/", "file:")):
            problem = (
                f"jobs cannot fetch the submodule {path} from {url}: give it a public address "
                f"with `git submodule set-url`, or {_replace_by_wheel(path)}"
            )
            if not current:
                raise InputError(problem)
            say(problem)  # the matrix already names it, so its runners may have that folder
        _move_submodule(root, path, running, say)
        return f"./{path}"
    is_pushed = (root / path).resolve().is_relative_to(root) and not _is_loose_clone(root, path)
    if is_pushed and not copy.differences(root / path):
        return f"./{path}"
    if path == ".":
        raise InputError("`tool` is this repository itself: run the gen-ci that it holds")
    return _give_wheel(root, Path(WHEEL_FOLDER), say)


def _folder_in_repository(root: Path, running: Provenance) -> str | None:
    """The running gen-ci's source, if pushing the repository brings it along."""
    if not (running.folder and running.folder.is_relative_to(root)):
        return None
    folder = running.folder.relative_to(root).as_posix()
    stays_behind = _is_loose_clone(root, folder) if running.clone else is_ignored(root, folder)
    return None if stays_behind else folder


def _is_loose_clone(root: Path, name: str) -> bool:
    """git pushes none of the files of a clone that is no submodule."""
    return name != "." and (root / name / ".git").exists() and not submodule_urls(root).get(name)


def _fetchable_url(running: Provenance, current_url: str | None) -> str | None:
    urls = [without_login(current_url)] if current_url else []
    if (own := without_login(running.url or "")).startswith(REACHABLE_HOST):
        urls.append(own)
    commit = running.commit
    return next((url for url in dict.fromkeys(urls) if commit and can_fetch(url, commit)), None)


def _give_wheel(root: Path, folder: Path, say: Say) -> str:
    name = (folder / wheel.file_name()).as_posix()
    file = root / name
    if lies_elsewhere(root, file):
        raise InputError(
            f"jobs would not get {name}, which lies behind a link or in another repository: "
            f"set `tool` to ./FOLDER/{file.name}, for a folder of your own"
        )
    if not file.exists() or wheel.differences(file):
        if file.exists() and not wheel.is_as_written(file):
            kept = file.with_name(f"{file.name}.{sha256_of(file).hex()[:8]}.old")
            file.rename(kept)
            say(f"{name} was not as gen-ci writes it, so it is kept as {kept.name}")
        wheel.write(file)
        say(f"wrote {name}, for jobs to install; commit it too")
    if (root / ".git").exists():
        _have_git_keep(root, name, say)
    return f"./{name}"


def lies_elsewhere(root: Path, path: Path) -> bool:
    """Behind a link, or in a repository other than the one at `root`."""
    below_root = (each for each in (path, *path.parents) if root in each.parents)
    return path.resolve() != path or any((each / ".git").exists() for each in below_root)


def is_ignored(root: Path, name: str) -> bool:
    return (root / ".git").exists() and bool(git(root, "check-ignore", name, may_find_nothing=True))


def _have_git_keep(root: Path, name: str, say: Say) -> None:
    """The project's own rules could keep the wheel out of git, or change its bytes."""

    def add_rule(file_name: str, rule: str) -> None:
        file = (root / name).with_name(file_name)
        if file.is_symlink():  # git does not read it, and its target is somebody else's
            raise InputError(f"{file} is a link: make it a file, so that it can hold `{rule}`")
        before = file.read_bytes().rstrip(b"\n") + b"\n" if file.exists() else b""
        write_atomically(file, before + f"{rule}\n".encode())
        say(f"added `{rule}` to {file.relative_to(root)}, so that jobs get the wheel as it is")

    attributes = git(root, "check-attr", "-z", "text", "eol", "filter", "--", name)
    text, eol, lfs = attributes.split("\0")[2::3]
    is_converted = text == "set" or (text == "unspecified" and eol != "unspecified")
    if is_converted or lfs not in ("unspecified", "unset"):
        add_rule(".gitattributes", "gen_ci-*.whl binary -filter")
    if not is_ignored(root, name):
        return
    if is_ignored(root, Path(name).parent.as_posix()):  # from there, no rule brings a file back
        say(f"git ignores that folder, so add the wheel with `git add -f {shlex.quote(name)}`")
    else:
        add_rule(".gitignore", "!gen_ci-*.whl")


def _move_submodule(root: Path, name: str, running: Provenance, say: Say) -> None:
    folder = root / name
    instead = _replace_by_wheel(name)
    if not (folder / ".git").exists():
        git(root, "submodule", "update", "--init", "--", name)
    differs = bool(copy.differences(folder))
    commit = running.commit if differs else git(folder, "rev-parse", "HEAD").strip()
    if not commit:
        raise InputError(
            f"{name} is a submodule, and the running gen-ci is at no known commit: "
            f"install gen-ci from a git URL, or {instead}"
        )
    url = without_login(remote_url(folder))
    if not can_fetch(url, commit):
        raise InputError(
            f"jobs have no credentials, and without them {url} does not give {commit[:12]}: "
            f"push that commit, or if the repository is private, {instead}"
        )
    if differs:
        git(folder, "fetch", "--quiet", "origin", commit)
        git(folder, "checkout", "--quiet", "--detach", commit)
        if left := copy.differences(folder):
            raise InputError(f"{name}/{left[0]} has changes that jobs would not get: undo them")
        say(f"moved the submodule {name} to {commit[:12]}; commit that too")


def _replace_by_wheel(submodule: str) -> str:
    return f"run `git rm -f {shlex.quote(submodule)}` and this command again, which writes a wheel"
