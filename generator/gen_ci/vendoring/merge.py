"""Brings a matrix that an earlier release's `init` wrote up to today's preset, edits and all."""

import os
import re
import tempfile
from pathlib import Path
from typing import Any

from gen_ci.errors import InputError, SurroundingsError
from gen_ci.matrix import reader
from gen_ci.pipeline.project import load
from gen_ci.resources import PRESETS
from gen_ci.system.files import write_atomically
from gen_ci.system.git import git
from gen_ci.system.text import first_few
from gen_ci.vendoring.presets import preset_text

# VERSION/PRESET.yaml, for each released preset whose jobs no longer pass.
RELEASED = Path(__file__).with_name("released")

# What each of these takes from the top of the matrix, unless it has its own.
_INHERITED = {"stages": ["container", "ignore"], "jobs": ["container"], "toolchains": ["container"]}
_PUBLIC_CACHE = re.compile(r"(?m)^ *cache: \{public: true\}.*\n")
_CONFLICT = re.compile(rb"(?ms)^<{7} .*?\n(.*?)^\|{7} .*?\n(.*?)^={7}\n(.*?)^>{7} .*?\n")


def merge_preset(path: Path) -> str:
    """Return what the user has to know, if the matrix came from such a preset."""
    content = path.read_bytes()
    ours = content.replace(b"\r\n", b"\n")
    origin = max(sorted(RELEASED.glob("*/*.yaml")), key=lambda file: _likeness(ours, file))
    if _likeness(ours, origin) <= 0.5:
        return ""
    changes = f"what the {origin.stem} preset has gained since {origin.parent.name}"
    draft = path.with_name(f"{path.name}.merge")
    if os.path.lexists(draft):
        obstacle = "an earlier merge is not finished."
    else:
        base, theirs = _then_and_now(origin)
        merged = _merge(ours, base, theirs)
        written = merged.replace(b"\n", b"\r\n") if b"\r\n" in content else merged
        write_atomically(draft, written)
        obstacle = _obstacle(path, draft, ours, base, theirs)
        if not obstacle:
            write_atomically(path, written)
            draft.unlink()
            return f"merged {changes} into {path}, and kept your edits; read its diff"
    return (
        f"{path} lacks {changes}, so its jobs may fail: {obstacle}\n"
        f"next: finish the merge in {draft}, move that over {path}, and run this command again"
    )


def _then_and_now(released: Path) -> tuple[bytes, bytes]:
    then, now = preset_text(released), preset_text(PRESETS[released.stem])
    if not _PUBLIC_CACHE.search(then):  # only the user knows whether their licence allows it
        now = _PUBLIC_CACHE.sub("", now)
    return then.encode(), now.encode()


def _likeness(ours: bytes, released: Path) -> float:
    """From 0 to 1. It takes the lines that the preset has dropped since, to tell its releases
    apart, and the others, to tell it from a matrix that only borrowed a few."""
    lines, then, now = (set(text.splitlines()) for text in (ours, *_then_and_now(released)))
    return min(len(lines & part) / len(part) for part in (then - now, then & now))


def _merge(ours: bytes, base: bytes, theirs: bytes) -> bytes:
    sides = {"yours": ours, "old-preset": base, "new-preset": theirs}  # the marks show these names
    with tempfile.TemporaryDirectory() as folder:
        for name, text in sides.items():
            Path(folder, name).write_bytes(text)
        try:
            git(Path(folder), "merge-file", "--diff3", *sides)
        except SurroundingsError:  # its exit code counts the conflicts
            if not _CONFLICT.search(Path(folder, "yours").read_bytes()):
                raise
        return _CONFLICT.sub(_settle, Path(folder, "yours").read_bytes())


def _settle(conflict: re.Match[bytes]) -> bytes:
    """To git it is a conflict even if the preset only adds lines next to those of the user."""
    ours, base, theirs = conflict.groups()
    if theirs.startswith(base):
        return ours + theirs.removeprefix(base)
    return theirs.removesuffix(base) + ours if theirs.endswith(base) else conflict[0]


def _obstacle(path: Path, draft: Path, ours: bytes, base: bytes, theirs: bytes) -> str:
    """Lines that merge can still change their meaning: they may land under another key, or in an
    anchor that new stages use. So wherever the user departs from a preset, the values must stay."""
    if _CONFLICT.search(merged := draft.read_bytes().replace(b"\r\n", b"\n")):
        return "you and the preset changed the same lines."
    try:
        old, new = load(path), load(draft)
    except InputError as error:
        return f"merged with your edits, it is not valid.\n{error}"
    own = old.matrix.stages.keys() - reader.parse(base, "").data["stages"].keys()
    if gained := {job.id for job in new.jobs.values() if job.key.stage in own} - old.jobs.keys():
        return f"its new cores would give your own stages the jobs {first_few(gained)}."
    before, after = _settings(ours), _settings(merged)
    edited = _differences(before, _settings(base)) | _differences(after, _settings(theirs))
    changed = first_few(edited & _differences(before, after), 8)
    return changed and f"the merge would change what your edits mean, at {changed}."


def _settings(text: bytes) -> dict[str, Any]:
    """Each value by its path of keys, with aliases expanded, and inherited ones filled in."""
    matrix = reader.parse(text, "").data
    for group, keys in _INHERITED.items():
        defaults = {key: matrix[key] for key in keys if key in matrix}
        matrix[group] = {name: defaults | own for name, own in matrix.get(group, {}).items()}
    return _flat(matrix)


def _flat(value: Any, *keys: str) -> dict[str, Any]:
    if not (value and isinstance(value, dict)):
        return {".".join(keys): value}
    return {at: leaf for key in value for at, leaf in _flat(value[key], *keys, key).items()}


def _differences(one: dict[str, Any], other: dict[str, Any]) -> set[str]:
    return {at for at in one | other if one.get(at) != other.get(at)}
