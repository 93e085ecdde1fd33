"""Reads the errors of compilers, linkers and CMake, and puts each on the user's file and line.

It reads a compiler's warnings too, where they are about a line that the change has touched.
"""

import os
import re
from dataclasses import dataclass, field

from gen_ci.findings import Finding
from gen_ci.steps.places import FAILED_ASSERTION, PLACE, Places, unplaced
from gen_ci.steps.workspace import Workspace
from gen_ci.system.text import printable, without_colour

MAX_FINDINGS = 50
MAX_LENGTH = 1000  # of a line that is read, and of a message
MAX_SPOTS = 50  # that lead to one error
_QUOTE_LINES = 2  # a compiler shows the source within so many lines of naming it

_FILE = r"(?P<file>[^\s:\"][^:\"]*)"
_LINE = r"(?P<line>\d{1,9})"
_SPOT = rf"{_FILE}:{_LINE}(?::(?P<column>\d{{1,9}}))?"
_ERROR = "(?i:(?:fatal )?error)"
_LINKER = r"(?: += note: +)?(?:\S*/)?(?:[\w.]+-)*(?:ld(?:\.\w+)?|lld|mold)(?:-[\d.]+|\.exe)?: ?"
_SYMBOL = "(?:undefined reference to|multiple definition of|relocation truncated|dangerous reloc)"


def _compilers(word: str) -> list[str]:
    """The forms in which compilers print an error or a warning."""
    return [
        rf"{_SPOT}: {word}(?: \d+)?: (?P<message>.*)",  # GCC, Clang, the assembler and SDCC
        # Arm Compiler 5, armasm, armlink's scatter files, IAR and TI
        rf'"{_FILE}", ?(?:line )?{_LINE}(?: \(column \d+\))?:? +{word}:? *(?P<message>.*)',
        rf"{_FILE}\({_LINE}(?:,\d+)?\) ?: {word}:? *(?P<message>.*)",  # Keil
    ]


_ERRORS = [
    (rule, re.compile(pattern))
    for rule, pattern in (
        (
            "linker",  # without debug information, it knows the file and no line
            rf"(?:{_LINKER})?(?:\S+\.o\)?:(?=[^(]))?{_FILE}:(?:{_LINE}:?)?(?:\([^)]*\):)? "
            rf"(?:error: )?(?P<message>{_SYMBOL}.*)",
        ),
        (
            "linker",  # a linker script
            rf"{_LINKER}(?:error: )?(?P<file>[^\s:\"]+):{_LINE}:? (?!warning)(?P<message>.*)",
        ),
        (
            "linker",
            rf"{_LINKER}(?:error: |(?=region |cannot |.* will not fit | *section .* overlaps))"
            "(?P<message>.*)",
        ),
        ("linker", rf"(?:\S+: )?{_ERROR}:? ?(?P<message>(?:L\d{{4}}[EFU]|\[L[a-z]\d+\]):.*)"),
        ("linker", r"\?ASlink-(?:Error-|Warning-(?=Undefined))(?P<message>.*)"),  # SDCC's
        *(("compiler", pattern) for pattern in _compilers(_ERROR)),
        ("compiler", rf"{_SPOT}: (?P<message>syntax error.*)"),  # SDCC's
        ("cmake", rf"CMake Error at {_FILE}:{_LINE}\b.*:(?P<message>)$"),
    )
]
_RUST_ERROR = re.compile(r"error(?:\[\w+\])?: (.*)")
_RUST_SPOT = re.compile(rf" *--> {_SPOT}")  # on the next line
# The lines that lead from the user's code to an error in a file that is not theirs.
_BEFORE = re.compile(
    rf"(?:In file included from | +from | +inlined from .* at |(?=.*: +required from)){_SPOT}[:,]"
)
_AFTER = [
    re.compile(rf"{_SPOT}: note: (?:in expansion of macro|in instantiation of)"),
    re.compile(rf" *>>> (?:referenced by|defined at) (?:\S+ \()?{_SPOT}"),  # lld
]
_WARNINGS = [re.compile(pattern) for pattern in _compilers("(?i:warning)")]
_RUST_WARNING = re.compile(r"warning(?:\[\w+\])?: (.*)")
_FOLDER = re.compile(r"[\w.-]+(?:\[\d+\])?: (Entering|Leaving) directory [`'](.*)'$")
_SIGNS = (
    *("rror", "arning", "note: in ", "ld:", "ld.", "ld-", " from ", "-->", ">>> ", " directory "),
    *("reference", "multiple definition", "relocation", "ssert", "SSERT", "panicked"),
)


@dataclass
class _Spot:
    """A place as a tool printed it."""

    file: str
    line: int | None
    column: int | None = None
    next_lines: list[str] = field(default_factory=list, compare=False)

    @property
    def quote(self) -> str:
        """Its source, after the line's number or, from an older Clang, above a caret."""
        for text in self.next_lines:
            number, bar, source = text.partition(" | ")
            if bar and number.strip() == str(self.line):
                return source
        has_caret = self.next_lines[1:] and re.fullmatch(r"[ ~]*\^[ ~]*", self.next_lines[1])
        return self.next_lines[0] if has_caret and self.column else ""


@dataclass
class _Complaint:
    rule: str
    message: str
    spot: _Spot | None
    folders: list[str]  # in which make was at work
    uses: list[_Spot] = field(default_factory=list, compare=False)  # such as a macro's, inner first
    leads: list[_Spot] = field(default_factory=list, compare=False)  # such as an `#include`


class Diagnostics:
    def __init__(self, workspace: Workspace) -> None:
        self._places = Places(workspace.project.root, workspace.root, workspace.job.stage.directory)
        self._errors: list[_Complaint] = []
        self._warnings: list[_Complaint] = []
        self._changed = {
            os.path.relpath(workspace.project.root / file): lines
            for file, lines in workspace.changed_lines.items()
        }
        self._changed_numbers = set().union(*self._changed.values())
        self._current: _Complaint | None = None  # the one that the lines are about
        self._spot: _Spot | None = None  # the last one, while its source may follow
        self._leads: list[_Spot] = []
        self._leads_to: dict[str, list[_Spot]] = {}  # GCC gives them once for a header
        self._folders: list[str] = []
        self._last_line = ""
        self._awaits_message = False  # CMake and IAR put it on the lines that follow

    @property
    def findings(self) -> list[Finding]:
        return list(dict.fromkeys(filter(None, map(self._finding, self._errors))))

    @property
    def warnings(self) -> list[Finding]:
        found = (
            Finding("compiler", each.message, file, spot.line, spot.column, "warning")
            for each in self._warnings
            if (spot := each.spot) and (file := self._place(spot, each))
        )
        return [each for each in found if each.line in self._changed.get(each.file, ())]

    def read(self, text: str) -> None:
        """Take whole lines, in which the secrets are masked."""
        if self._awaits_message or self._spot or any(sign in text for sign in _SIGNS):
            for line in without_colour(text).splitlines():
                if len(self._errors) < MAX_FINDINGS:
                    self._read_line(printable(line[:MAX_LENGTH]))
                    self._last_line = line[:MAX_LENGTH]

    def _read_line(self, line: str) -> None:
        if self._awaits_message and self._current and line.startswith(" "):
            self._current.message = f"{self._current.message} {line.strip()}".strip()[:MAX_LENGTH]
            return
        self._awaits_message &= not line
        if self._spot:
            self._spot.next_lines.append(line)
            self._spot = self._spot if len(self._spot.next_lines) < _QUOTE_LINES else None
        if any(sign in line for sign in _SIGNS) and not self._read_error(line):
            self._read_context(line)

    def _read_error(self, line: str) -> bool:
        for rule, pattern in _ERRORS:
            if found := pattern.match(line):
                self._add(rule, found["message"], self._spot_in(found))
                return True
        if (found := _RUST_SPOT.match(line)) and (error := _RUST_ERROR.match(self._last_line)):
            self._add("compiler", printable(error[1]), self._spot_in(found))
            return True
        return False

    def _read_context(self, line: str) -> None:
        if found := _FOLDER.match(line):
            if found[1] == "Entering":
                self._folders = [*self._folders[-MAX_SPOTS:], found[2]]
            elif found[2] in self._folders:
                self._folders.remove(found[2])
        elif found := next(filter(None, (pattern.match(line) for pattern in _WARNINGS)), None):
            self._take_leads(found["file"])
            self._warn(found["message"], self._spot_in(found))
        elif (found := _RUST_SPOT.match(line)) and (said := _RUST_WARNING.match(self._last_line)):
            self._warn(printable(said[1]), self._spot_in(found))
        elif _RUST_WARNING.match(line):
            self._current = None
        elif (found := _BEFORE.match(line)) and (spot := self._spot_in(found)):
            is_further_out = line.lstrip().startswith("from ")
            self._leads.insert(len(self._leads) if is_further_out else 0, spot)
            del self._leads[MAX_SPOTS:]
        elif found := next(filter(None, (pattern.match(line) for pattern in _AFTER)), None):
            if (spot := self._spot_in(found)) and self._current:
                self._current.uses = [*self._current.uses[-MAX_SPOTS:], spot]
        elif FAILED_ASSERTION.search(line):
            for file, number in PLACE.findall(line):
                self._add("assertion", line.strip(), _Spot(file, int(number)))

    def _spot_in(self, found: re.Match[str]) -> _Spot | None:
        file, *numbers = map(found.groupdict().get, ("file", "line", "column"))
        line, column = (int(text) if text else None for text in numbers)
        self._spot = _Spot(file, line, column) if file else None
        return self._spot

    def _take_leads(self, file: str) -> list[_Spot]:
        if self._leads:
            self._leads_to[file], self._leads = self._leads, []
        return self._leads_to.get(file, [])

    def _start(self, rule: str, message: str, spot: _Spot | None) -> _Complaint:
        folders = [
            a for a in self._folders if not any(b.startswith(f"{a}/") for b in self._folders)
        ]
        self._current = _Complaint(rule, message, spot, folders)
        self._awaits_message = not message or message.endswith("]:")
        return self._current

    def _warn(self, message: str, spot: _Spot | None) -> None:
        """An old project may have thousands, so only those that may be the change's are kept."""
        complaint = self._start("compiler", message, spot)
        if not spot or len(self._warnings) >= MAX_FINDINGS or complaint in self._warnings:
            return
        if spot.line in self._changed_numbers:  # which is quicker to ask than where the file is
            files = [*self._places.candidates(spot.file), self._place(spot, complaint)]
            if any(spot.line in self._changed.get(file or "", ()) for file in files):
                self._warnings.append(complaint)

    def _add(self, rule: str, message: str, spot: _Spot | None) -> None:
        complaint = self._start(rule, message, spot)
        complaint.leads = self._take_leads(spot.file) if spot and rule == "compiler" else []
        # One line of a macro may fail for each of its uses, which are not known yet.
        if self._awaits_message or all(each != complaint or each.uses for each in self._errors):
            self._errors.append(complaint)

    def _place(self, spot: _Spot, complaint: _Complaint) -> str | None:
        return self._places.of_error(spot.file, spot.line, spot.quote, complaint.folders)

    def _finding(self, complaint: _Complaint) -> Finding | None:
        rule, message, own = complaint.rule, complaint.message, complaint.spot
        if own and (file := self._place(own, complaint)):
            return Finding(rule, message, file, own.line, own.column)
        if rule == "assertion":
            return None
        as_printed = Finding(rule, message, "ld")
        if own:
            as_printed = Finding(rule, message, unplaced(own.file), own.line, own.column)
        for spot in (*complaint.uses, *complaint.leads):
            if file := self._place(spot, complaint):
                return Finding(rule, str(as_printed) if own else message, file, spot.line)
        return as_printed
