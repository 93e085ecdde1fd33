"""Which of a family's CMake targets can supply a kernel to a program that registers them."""

import re
from collections import defaultdict
from pathlib import Path

from gen_ci.executorch.cmake import Fact

_OPERATOR_LIBRARY = "gen_operators_lib"
_NAME = re.compile(r"[\w.+-]+(?:::[\w.+-]+)*")  # also within a generator expression
_TEST = re.compile(r"(?:^|[_/.-])g?test(?:s|ing)?(?:$|[_/.-])", re.I)


def target_of(fact: Fact) -> str:
    """The target that a fact of sources or links adds to."""
    command, *arguments = fact.arguments
    return command if command == _OPERATOR_LIBRARY or not arguments else arguments[0]


def product_targets(facts: list[Fact], family: Path) -> set[str]:
    """Those that the family's operator library links, directly or not.

    A family with no such library does not say what its product is. Then every target counts, unless
    its name or its folder is that of a test.
    """
    uses: dict[str, set[str]] = defaultdict(set)
    tests = set()
    for fact in facts:
        if fact.kind in ("sources", "links"):
            target, is_own = target_of(fact), fact.folder.is_relative_to(family)
            if is_own or target != _OPERATOR_LIBRARY:
                uses[target].update(_NAME.findall(" ".join(fact.arguments)))
            place = fact.folder.relative_to(family).as_posix() if is_own else ""
            if fact.arguments[0] == "add_library" and _TEST.search(f"{place}/{target}"):
                tests.add(target)
    if _OPERATOR_LIBRARY not in uses:
        return uses.keys() - tests
    linked = [_OPERATOR_LIBRARY]
    for target in linked:
        linked += (uses[target] & uses.keys()).difference(linked)
    return set(linked)
