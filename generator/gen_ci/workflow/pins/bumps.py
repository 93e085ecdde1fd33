"""Keeps the newer pins that Dependabot and Renovate write into a generated file.

When the file on disk pins an action to another commit than a fresh rendering does, there are two
possible causes. Either a bot moved the pin forward, and its commit should stay. Or someone changed
the pin in the matrix, and the matrix should win, even with an older version.

To tell them apart, the file's header records the commits that the matrix gave when the file was
generated. Below, those and gen-ci's built-in commits are called the original commits.
"""

import re

from gen_ci.workflow.pins.actions import BUILT_IN, PINNED_LINE, Pin, pins_in

_HEADER = "# Bots may move pins forward from:"


def header_lines(pins: set[Pin]) -> list[str]:
    """The line that records the matrix's own pins, if it has any."""
    commits = sorted({_short(pin) for pin in pins} - set(map(_short, BUILT_IN)))
    return [f"{_HEADER} {' '.join(commits)}"] if commits else []


def keep_bumps(rendered: str, on_disk: str) -> str:
    """The rendered text, with the newer pins that bots wrote into the file on disk."""
    if rendered == on_disk:
        return rendered
    originals, pins_on_disk = _original_commits(on_disk), pins_in(on_disk)
    bumps: dict[Pin, Pin] = {}
    # A pin that the file still has somewhere was not bumped: a bot changes every use.
    for pin in pins_in(rendered) - pins_on_disk:
        if newer := [other for other in pins_on_disk if _is_bump(pin, other, originals)]:
            bumps[pin] = max(newer, key=lambda other: (_version(other.tag), other.commit))

    def bumped(line: re.Match[str]) -> str:
        pin = Pin(*line.group("action", "commit", "tag"))
        return f"{line['key']}{bumps[pin]}" if pin in bumps else line[0]

    return PINNED_LINE.sub(bumped, rendered)


def _original_commits(on_disk: str) -> set[str]:
    recorded = re.search(f"^{_HEADER}(.*)", on_disk, re.MULTILINE)
    return {*map(_short, BUILT_IN), *(recorded[1].split() if recorded else ())}


def _is_bump(rendered: Pin, on_disk: Pin, originals: set[str]) -> bool:
    """Whether a bot made the pin on disk by moving the rendered one forward."""
    if on_disk.action != rendered.action or on_disk.commit == rendered.commit:
        return False
    matrix_is_unchanged = _short(rendered) in originals
    if on_disk.tag == rendered.tag:
        # A name such as `main` or `v4` moves to new commits. A full version never should.
        return matrix_is_unchanged and "." not in rendered.tag
    # If the matrix has changed and the file still has an original commit, no bot was involved:
    # the user went back to an older version.
    user_went_back = not matrix_is_unchanged and _short(on_disk) in originals
    return is_later(on_disk.tag, rendered.tag) and not user_went_back


def is_later(tag: str, other: str) -> bool:
    (prefix, numbers), (other_prefix, other_numbers) = _version(tag), _version(other)
    return prefix == other_prefix and numbers > other_numbers


def _version(tag: str) -> tuple[str, tuple[int, ...]]:
    """`v4.1` gives ("v", (4, 1)). A tag that is not a version has no numbers."""
    match = re.fullmatch(r"(\D*)([0-9]{1,9}(?:\.[0-9]{1,9})*)", tag)
    return (match[1], tuple(map(int, match[2].split(".")))) if match else (tag, ())


def _short(pin: Pin) -> str:
    return pin.commit[:8]
