"""Reads the errors of compilers, linkers and CMake, and puts each on the user's file and line."""

import re

from gen_ci.findings import Finding
from gen_ci.steps.places import Places
from gen_ci.steps.workspace import Workspace
from gen_ci.system.text import printable, without_colour

MAX_FINDINGS = 50
MAX_LENGTH = 1000  # of a line that is read, and of a message

_FILE = r"(?P<file>[^\s:\"][^:\"]*)"
_LINE = r"(?P<line>\d{1,9})"
_LINKER = r"(?:\S*/)?(?:[\w.]+-)*(?:ld(?:\.\w+)?|lld|mold): ?"
_SYMBOL = "(?:undefined reference to|multiple definition of|relocation truncated|dangerous reloc)"
_ERRORS = [
    (rule, re.compile(pattern))
    for rule, pattern in (
        (
            "linker",  # without debug information, it knows the file and no line
            rf"(?:{_LINKER})?(?:\S+\.o\)?:(?=[^(]))?{_FILE}:(?:{_LINE}:?)?(?:\([^)]*\):)? "
            rf"(?:error: )?(?P<message>{_SYMBOL}.*)",
        ),
        ("linker", rf"{_LINKER}{_FILE}:{_LINE}:? (?!warning)(?P<message>.*)"),  # a linker script
        (
            "linker",
            rf"{_LINKER}(?:error: |(?=region |cannot |.* will not fit | *section .* overlaps))"
            "(?P<message>.*)",
        ),
        (
            "compiler",  # GCC, Clang and the assembler
            rf"{_FILE}:{_LINE}:(?:(?P<column>\d{{1,9}}):)? (?i:(?:fatal )?error): (?P<message>.*)",
        ),
        (
            "compiler",  # Arm Compiler 5, IAR and TI
            rf'"{_FILE}", ?(?:line )?{_LINE}:? +(?i:(?:fatal )?error):? *(?P<message>.*)',
        ),
        ("cmake", rf"CMake Error at {_FILE}:{_LINE}\b.*:(?P<message>)$"),
    )
]
# The lines that lead from the user's code to an error in a header that is not theirs.
_LEAD = re.compile(
    rf"(?:In file included from | +from )?{_FILE}:{_LINE}(?::\d+)?(?:[:,]$|: +required from)"
)
_REFERENCE = re.compile(rf">>> referenced by (?:\S+ \()?{_FILE}:{_LINE}")  # follows lld's error
_SIGNS = ("rror", "ld:", "ld.", " from ", "reference", "multiple definition", "relocation")


class Diagnostics:
    def __init__(self, workspace: Workspace) -> None:
        self._places = Places(workspace.project.root, workspace.root, workspace.job.stage.directory)
        self._findings: list[Finding] = []
        self._lead: tuple[str, int] | None = None
        self._awaits_message = False  # CMake and IAR put it on the lines that follow

    @property
    def findings(self) -> list[Finding]:
        return list(dict.fromkeys(self._findings))

    def read(self, text: str) -> None:
        """Take whole lines, in which the secrets are masked."""
        if self._awaits_message or any(sign in text for sign in _SIGNS):
            for line in without_colour(text).splitlines():
                if len(self._findings) < MAX_FINDINGS:
                    self._read_line(printable(line[:MAX_LENGTH]))

    def _read_line(self, line: str) -> None:
        if self._awaits_message and line.startswith(" "):
            last = self._findings[-1]
            message = f"{last.message} {line.strip()}".strip()[:MAX_LENGTH]
            self._findings[-1] = last._replace(message=message)
            return
        self._awaits_message &= not line
        if not any(sign in line for sign in _SIGNS):
            return
        for rule, pattern in _ERRORS:
            if found := pattern.match(line):
                self._add(rule, found.groupdict())
                return
        if found := _REFERENCE.match(line):
            file = self._places.find(found["file"])
            if file and self._findings and self._findings[-1].file == "ld":
                self._findings[-1] = self._findings[-1]._replace(file=file, line=int(found["line"]))
        elif (found := _LEAD.match(line)) and (file := self._places.find(found["file"])):
            self._lead = (
                self._lead if line.startswith(" ") and self._lead else (file, int(found["line"]))
            )

    def _add(self, rule: str, parts: dict[str, str | None]) -> None:
        line, column = (
            int(text) if (text := parts.get(key)) else None for key in ("line", "column")
        )
        printed = parts.get("file") or "ld"
        file = self._places.find(printed) if parts.get("file") else None
        finding = Finding(rule, parts["message"] or "", file or printed, line, column)
        if not file and self._lead and rule == "compiler":
            finding = Finding(rule, str(finding), *self._lead)
        self._awaits_message = not finding.message or finding.message.endswith("]:")
        if self._awaits_message or finding not in self._findings:
            self._findings.append(finding)
