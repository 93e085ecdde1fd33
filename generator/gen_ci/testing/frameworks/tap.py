"""Reads the Test Anything Protocol, up to version 14."""

import re
from collections.abc import Mapping

from gen_ci.results.model import Case, CaseVerdict
from gen_ci.steps.places import PLACE
from gen_ci.testing.frameworks.reader import Reader

# A logger's prefix ends in a bracket, a colon or a time, as `[1.5] <inf> app: ` does.
_LINE = re.compile(
    r"(?P<prefix>[^#]{0,200}?(?:[\]>:|)]|\d[.:]\d+Z?) )??(?P<indent>\s*)(?:"
    r"(?P<not>not )?ok(?: (?P<number>\d{1,9})\b|(?=\s|$))(?P<rest>.*)"
    r"|1\.\.(?P<plan>\d{1,9})\s*(?:#.*)?$"
    r"|(?P<version>K?TAP version \d+)"
    r"|Bail out!(?P<bail>.*)"
    r"|#(?P<comment>.*))"
)
_DIRECTIVE = re.compile(r"(?<!\\)# ?(SKIP|TODO)\S*(.*)", re.IGNORECASE)


class Tap(Reader):
    framework = "TAP"

    def __init__(self, minimum: int, broken: Mapping[str, str]) -> None:
        super().__init__(minimum, broken)
        self._plan: int | None = None
        self._numbers: set[int] = set()
        self._failure: Case | None = None  # the last case, while lines that explain it may follow
        self._in_yaml = self._subtest_failed = False

    def _read_line(self, line: str) -> None:
        found = _LINE.match(line)
        is_top_level = found and len(found["indent"]) < 2
        if self.cases and line.endswith(("  ---", "  ...")):
            self._in_yaml = line.endswith("---")
        elif self._in_yaml and not (is_top_level and found and _is_protocol(found)):
            if self._failure:
                self._note(line.strip())
        elif not found:
            return
        elif found["bail"] is not None:
            self.derailed = f"TAP bailed out: {found['bail'].strip() or 'it gave no reason'}"
        elif found["comment"] is not None:
            if not found["comment"].startswith((" cost ", " Subtest")):
                self._note(found["comment"].strip())
        elif is_top_level:
            self._read_top_level(found)
        elif found["not"] and not _DIRECTIVE.search(found["rest"]):
            self._subtest_failed = True
            self._note(line.strip())

    def _read_top_level(self, found: re.Match[str]) -> None:
        if found["version"]:
            if self.cases or self._plan is not None:
                self._restarted()
        elif found["plan"]:
            if self._plan is not None:
                self._restarted()
            self._plan = int(found["plan"])
        elif _is_protocol(found):
            self._read_case(found)
        else:
            return
        self.decided = self._plan is not None and len(self.cases) >= self._plan
        if self.decided and not self.derailed:
            strays = self._numbers.difference(range(1, (self._plan or 0) + 1))
            if strays:
                self.derailed = f"TAP planned {self._plan:,} tests, and ran test {min(strays):,}"

    def _read_case(self, found: re.Match[str]) -> None:
        self._explain_failure()
        number = int(found["number"] or len(self.cases) + 1)
        if number in self._numbers:
            self._restarted()
            return
        self._numbers.add(number)
        name, message = found["rest"], ""
        verdict: CaseVerdict = "failed" if found["not"] or self._subtest_failed else "passed"
        if directive := _DIRECTIVE.search(name):
            name, message = name[: directive.start()], directive[2].strip()
            if directive[1].upper() == "TODO":
                verdict = "broken" if verdict == "failed" else verdict
            elif verdict == "passed":
                verdict = "skipped"
        name = name.strip().removeprefix("-").strip().replace("\\#", "#") or f"test {number}"
        case = Case(name=name, verdict=verdict, message=message)
        self._add(case)
        self._in_yaml = self._subtest_failed = False
        if verdict == "failed":
            self._failure = case
        else:
            self._notes = []

    def _explain_failure(self) -> None:
        """Most programs explain a failure after its line, and some before it."""
        if case := self._failure:
            case.message, self._failure = self._take_notes(), None
            if place := PLACE.search(f"{case.message}\n{case.name}"):
                case.file, case.line = place[1], int(place[2])

    def finish(self) -> None:
        self._explain_failure()
        super().finish()

    def _unfinished(self) -> str:
        if self._plan is None:
            return "TAP gave no plan, such as 1..5"
        return f"TAP planned {self._plan:,} tests, and stopped after {len(self.cases):,}"


def _is_protocol(found: re.Match[str]) -> bool:
    """After a prefix, only a number tells a case from a log's line such as `sensor: ok`."""
    return bool(found["number"] or found["plan"] or not found["prefix"])
