"""The manual lists the rules as the code has them."""

import re

from gen_ci.executorch.rules import Rule
from rig import REPOSITORY


def test_the_manual_has_each_rule_with_its_severity():
    manual = (REPOSITORY / "docs/audit.md").read_text(encoding="utf-8")
    tables = re.findall(r"\| (Error|Note) \| Means \|.*\n((?:\|.*\n)+)", manual)
    documented = [
        (rule, severity.lower())
        for severity, rows in tables
        for rule in re.findall(r"(?m)^\| `(.+?)` \|", rows)
    ]
    assert documented == [(rule.id, rule.severity) for rule in Rule]
