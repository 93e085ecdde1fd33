"""Reads the Test Anything Protocol up to version 14, and the Linux kernel's KTAP."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from gen_ci.results.model import Case, CaseVerdict
from gen_ci.steps.places import PLACE
from gen_ci.testing.frameworks.reader import MAX_CASES, RESTARTED, Reader

# A logger's prefix ends in a bracket, a colon or a time, as `[1.5] <inf> app: ` does.
_LINE = re.compile(
    r"(?P<prefix>[^#]{0,200}?(?:[\]>:|)]|\d[.:]\d+Z?) )??(?P<indent>\s{0,200})(?:"
    r"(?P<not>not )?ok(?: +(?P<number>\d{1,9})\b|(?=\s|$))(?P<rest>.*)"
    r"|1\.\.(?P<plan>\d{1,9})\s*(?:#.*)?$"
    r"|(?P<version>K?TAP) version \d+"
    r"|(?i:Bail out!)(?P<bail>.*)"
    r"|(?P<sign>---|\.\.\.|\})\s*$"
    r"|#(?P<comment>.*))"
)
_ESCAPE = re.compile(r"\\([\\#])")
_FIRST_HASH = re.compile(r"\s#(?:\s+|(?=SKIP|TODO))(?:(SKIP|TODO|XFAIL\b)\S*)?", re.IGNORECASE)
_LOOSE_SKIP = re.compile(r"#\s+(SKIP)\S*", re.IGNORECASE)
_WHOLE_DIRECTIVE = re.compile(r"(SKIP(PED)?|TODO|XFAIL)[:,.]?$", re.IGNORECASE)
# kselftest prints each program's own TAP as comments, ahead of that program's line.
_COMMENTED_FAILURE = re.compile(r"(?: #)* not ok \d+\b(.*)")
_KTAP_FAILURE = re.compile(r"\s# (?:TIMEOUT|ERROR)\b")


@dataclass
class _Level:
    """The top level, or one subtest."""

    plan: int | None = None
    numbers: set[int] = field(default_factory=set)
    has_ended: bool = False  # its plan came after its cases
    needs_plan: bool = False
    fault: str | None = None
    last: Case | None = None
    excuses_last: bool = False  # that case is expected to fail
    awaits_braces: bool = False  # its line ends in `{`, as a mere name may
    is_in_braces: bool = False  # its subtests follow that case, and have not ended

    def add_plan(self, plan: int) -> None:
        if self.plan is not None:
            self.fail(RESTARTED)
        self.plan, self.has_ended = plan, bool(self.numbers)
        if self.numbers:
            self._require_planned(max(self.numbers) if min(self.numbers) else 0)

    def add_case(self, number: int) -> None:
        if number in self.numbers:
            self.fail(RESTARTED)
        elif len(self.numbers) > MAX_CASES:
            self.fail(f"has more than {MAX_CASES:,} cases")
            return
        self._require_planned(number)
        if self.has_ended:
            self.fail("gave its plan between two tests")
        self.numbers.add(number)

    def fail(self, fault: str) -> None:
        self.fault = self.fault or fault

    def _require_planned(self, number: int) -> None:
        if self.plan is not None and not 1 <= number <= self.plan:
            self.fail(f"planned {self.plan:,} tests, and ran test {number:,}")

    @property
    def unfinished(self) -> str | None:
        if self.is_in_braces:
            return "stopped before the `}` that ends a subtest"
        if self.plan is None:
            return "gave no plan, such as 1..5" if self.needs_plan else None
        if len(self.numbers) < self.plan:
            return f"planned {self.plan:,} tests, and stopped after {len(self.numbers):,}"
        return None


class Tap(Reader):
    framework = "TAP"

    def __init__(self, minimum: int, broken: Mapping[str, str]) -> None:
        super().__init__(minimum, broken)
        self._top = _Level(needs_plan=True)
        self._levels = {0: self._top}  # those that are open, by their indent
        self._failure: Case | None = None  # the last case, while lines that explain it may follow
        self._yaml_indent = 0  # of the block that is open
        self._follows_case = self._is_ktap = self._has_commented_failure = False

    def _read_line(self, line: str) -> None:
        found = _LINE.match(line)
        indent = len(found["indent"].expandtabs(4)) if found else 0
        if self._yaml_indent and self._read_yaml(line, found, indent):
            return
        if not found:
            self._follows_case &= not line.strip()  # a rule of dashes in a log opens no YAML block
            return
        if found["bail"] is not None:
            self.derailed = f"TAP bailed out: {found['bail'].strip() or 'it gave no reason'}"
        elif found["comment"] is not None:
            if (inner := _COMMENTED_FAILURE.match(found["comment"])) and not indent:
                self._has_commented_failure |= not _parts(inner[1], is_ok=False)[1]
            if not found["comment"].startswith((" cost ", " Subtest")):
                self._note(found["comment"].strip())
        elif found["sign"] == "---":
            self._yaml_indent = indent if self._follows_case and indent > 1 else 0
        elif _is_protocol(found):
            self._read_protocol(found, indent if indent > 1 else 0)
            self._follows_case = found["rest"] is not None
            self.decided = not self._top.unfinished
            if self._top.fault:
                self.derailed = f"TAP {self._top.fault}"

    def _read_yaml(self, line: str, found: re.Match[str] | None, indent: int) -> bool:
        """Whether the line belongs to the block, which a program may leave open."""
        if found and found["sign"] == "..." and indent <= self._yaml_indent:
            self._yaml_indent, self._follows_case = 0, False
            return True
        is_inside = indent >= self._yaml_indent or line.startswith(" " * self._yaml_indent)
        if found and not is_inside and not found["sign"] and _is_protocol(found):
            self._yaml_indent = 0
            return False
        if self._failure:
            self._note(line.strip())
        return True

    def _read_protocol(self, found: re.Match[str], indent: int) -> None:
        level = self._levels.setdefault(indent, _Level())
        if not found["sign"]:
            level.awaits_braces = False
            for outer in self._levels.values():
                outer.is_in_braces |= outer.awaits_braces
        if found["version"]:
            self._is_ktap |= found["version"] == "KTAP"
            if level.numbers or level.plan is not None:
                level.fail(RESTARTED)
        elif found["plan"]:
            level.add_plan(int(found["plan"]))
        elif found["sign"] == "}" and level.last:
            level.awaits_braces = level.is_in_braces = False
            if self._end_subtests(indent):
                self._fail_last(level)
        elif found["rest"] is not None:
            self._read_case(found, level, indent)

    def _read_case(self, found: re.Match[str], level: _Level, indent: int) -> None:
        if level is self._top:
            self._explain_failure()
        number = int(found["number"] or len(level.numbers) + 1)
        level.add_case(number)
        # KTAP may leave a plan out, and a log may have an indented line that starts with `ok`.
        level.needs_plan |= bool(found["number"]) and indent % 4 == 0 and not self._is_ktap
        if self._top.fault == RESTARTED:
            return
        text = found["rest"].rstrip()
        level.awaits_braces = text.endswith(" {")
        name, directive, reason = _parts(text.removesuffix(" {"), is_ok=not found["not"])
        verdict = self._verdict(found, directive)
        level.last = Case(name=name or f"test {number}", verdict=verdict, message=reason)
        level.excuses_last = directive == "TODO" or verdict == "broken"
        if level is self._top:
            self._add(level.last)
            verdict = "failed" if self._has_commented_failure else verdict
            self._has_commented_failure = False
        if self._end_subtests(indent) or verdict == "failed":
            self._fail_last(level)
        if level is self._top and not self._failure:
            self._notes = []

    def _verdict(self, found: re.Match[str], directive: str) -> CaseVerdict:
        if directive == "SKIP":
            return "skipped"
        if not found["not"]:
            has_failed = self._is_ktap and _KTAP_FAILURE.search(found["rest"])
            return "failed" if has_failed else "broken" if directive == "XFAIL" else "passed"
        is_expected = directive == "TODO" or (directive == "XFAIL" and self._is_ktap)
        return "broken" if is_expected else "failed"

    def _end_subtests(self, indent: int) -> bool:
        """Whether any that lie deeper than `indent` have gone wrong."""
        ended = [self._levels.pop(each) for each in list(self._levels) if each > indent]
        faults = [fault for level in ended if (fault := level.fault or level.unfinished)]
        for fault in faults:
            self._note(f"a subtest {fault}")
        return bool(faults)

    def _fail_last(self, level: _Level) -> None:
        assert level.last
        level.last.verdict = "broken" if level.excuses_last else "failed"
        if level.excuses_last:
            return
        if level is self._top:
            self._failure = level.last
        else:
            level.fail(f"failed in {level.last.name}")

    def _explain_failure(self) -> None:
        """Most programs explain a failure after its line, and some before it."""
        if case := self._failure:
            case.message, self._failure = self._take_notes(), None
            if place := PLACE.search(f"{case.message}\n{case.name}"):
                case.file, case.line = place[1], int(place[2])

    def finish(self) -> None:
        self._explain_failure()
        for level in self._levels.values() if self.decided and not self.derailed else ():
            if fault := level.fault or (level.plan and level.unfinished):
                self.derailed = f"a subtest after TAP's last test {fault}"
        super().finish()

    def _unfinished(self) -> str:
        return f"TAP {self._top.unfinished}"


def _is_protocol(found: re.Match[str]) -> bool:
    """After a prefix, only a number tells a case from a log's line such as `sensor: ok`."""
    if found["rest"] is not None:
        return bool(found["number"] or not found["prefix"])
    return found["comment"] is None


def _parts(text: str, *, is_ok: bool) -> tuple[str, str, str]:
    """A case's name, its directive and the reason. Only the first `#` after a space starts one."""
    plain = _ESCAPE.sub(lambda escape: "__" if escape[1] == "#" else "_ ", text)
    found = _FIRST_HASH.search(plain)
    if is_ok and not (found and found[1]):  # a case that may have been skipped must not count
        found = _LOOSE_SKIP.search(plain)
    name, directive, reason = text, "", ""
    if found and found[1] and (is_ok or _WHOLE_DIRECTIVE.search(found[0])):  # not `#todos.txt`
        name, directive = text[: plain.index("#", found.start())], found[1].upper()
        reason = text[found.end() :]
    name = name.strip().removeprefix("-").strip()
    return _ESCAPE.sub(r"\1", name), directive, _ESCAPE.sub(r"\1", reason.strip())
