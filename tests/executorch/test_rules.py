"""The manual lists the rules as the code has them."""

import re

from gen_ci.executorch.rules import Rule
from rig import REPOSITORY


def test_the_manual_has_each_rule_with_its_severity_and_remedy():
    manual = (REPOSITORY / "docs/audit.md").read_text(encoding="utf-8")
    tables = re.findall(r"\| (Error|Note) \| Means \| Mend \|\n((?:\|.*\n)+)", manual)
    documented = [
        (rule, severity.lower(), remedy)
        for severity, rows in tables
        for rule, remedy in re.findall(r"(?m)^\| `(.+?)` \|.*\| (.*) \|$", rows)
    ]
    assert documented == [(rule.id, rule.severity, rule.remedy) for rule in Rule]
