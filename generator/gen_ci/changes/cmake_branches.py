"""Tells which branches of a backend's CMake code are plainly for another family."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

_KEYWORD = re.compile(r"\b(if|elseif|else|endif)\s*\(", re.IGNORECASE)


@dataclass
class _Branch:
    parent: "_Branch | None"
    alternatives: list["_Branch"]  # all the branches of its `if`, itself included
    code: list[str] = field(default_factory=list)  # its condition first; without inner branches
    mentions_family: bool = False
    is_kept: bool = True


def without_branches_of_others(code: str, family: str, families: Iterable[str]) -> str:
    """A branch that does not mention `family` is left out if an alternative to it does, if its
    condition names another family, or if it lies in a branch that is left out."""
    others = [name.lower() for name in families if name != family]
    branches = _branches(code)
    for branch in branches:
        branch.mentions_family = any(family.lower() in text.lower() for text in branch.code)
    for branch in branches:
        if branch.parent and not branch.mentions_family:
            condition = branch.code[0].partition(")")[0].lower()
            names_other = any(name in condition for name in others) and "not " not in condition
            is_passed_over = any(each.mentions_family for each in branch.alternatives)
            branch.is_kept = branch.parent.is_kept and not (names_other or is_passed_over)
    return "\n".join(text for branch in branches if branch.is_kept for text in branch.code)


def _branches(code: str) -> list[_Branch]:
    """Each comes after its parent. The first holds the code outside any `if`."""
    outside, *pieces = _KEYWORD.split(code)
    branches = [current := _Branch(None, [], [outside])]
    for keyword, text in zip(map(str.lower, pieces[::2]), pieces[1::2], strict=True):
        if keyword == "endif":
            current = current.parent or current
        else:
            is_new = keyword == "if" or not current.parent
            current = (
                _Branch(current, []) if is_new else _Branch(current.parent, current.alternatives)
            )
            current.alternatives.append(current)
            branches.append(current)
        current.code.append(text)
    return branches
