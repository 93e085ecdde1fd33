"""Keeps the newer pins that Dependabot and Renovate write into a generated file."""

import re

from gen_ci.workflow.pins.actions import BUILT_IN, PINNED_LINE, Pin, pins_in

# The header lists the matrix's own pins. That tells a bot's bump from a pin that the
# matrix has since changed, which must win even when it is a step back.
_HEADER = "# Bots may move pins forward from:"


def header_lines(pins: set[Pin]) -> list[str]:
    commits = sorted({pin.commit[:8] for pin in pins.difference(BUILT_IN)})
    return [f"{_HEADER} {' '.join(commits)}"] if commits else []


def keep_bumps(fresh: str, existing: str) -> str:
    """`fresh`, with each pin that a bot moved forward in `existing` moved likewise."""
    if fresh == existing:
        return fresh
    listed = re.search(f"^{_HEADER}(.*)", existing, re.MULTILINE)
    bases = {pin.commit[:8] for pin in BUILT_IN}.union(listed[1].split() if listed else ())
    present = pins_in(existing)
    moves: dict[Pin, Pin] = {}
    for pin in pins_in(fresh) - present:
        if later := [other for other in present if _is_bump(pin, other, bases)]:
            moves[pin] = max(later, key=lambda other: (_version(other.tag), other.commit))

    def moved(line: re.Match[str]) -> str:
        pin = Pin(*line.group("action", "commit", "tag"))
        return f"{line['key']}{moves[pin]}" if pin in moves else line[0]

    return PINNED_LINE.sub(moved, fresh)


def _is_bump(old: Pin, new: Pin, bases: set[str]) -> bool:
    if new.action != old.action or new.commit == old.commit:
        return False
    was_base = old.commit[:8] in bases
    if new.tag == old.tag:
        return was_base and "." not in old.tag  # `main` and `v4` move; `v4.1.0` does not
    (old_prefix, old_number), (new_prefix, new_number) = _version(old.tag), _version(new.tag)
    is_later = new_prefix == old_prefix and new_number > old_number
    return is_later and (was_base or new.commit[:8] not in bases)


def _version(tag: str) -> tuple[str, tuple[int, ...]]:
    match = re.fullmatch(r"(\D*)([0-9]{1,9}(?:\.[0-9]{1,9})*)", tag)
    return (match[1], tuple(map(int, match[2].split(".")))) if match else (tag, ())
