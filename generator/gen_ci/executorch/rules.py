"""Every rule of `gen-ci audit` and `gen-ci model`. A test holds docs/audit.md to this table."""

from enum import Enum, unique
from typing import Literal

from gen_ci.findings import Finding


@unique
class Rule(Enum):
    """Each has a severity and a remedy. Its id is its name, in lower case and with hyphens."""

    UNLISTED_SOURCE = "error", "Add the named file to CMake."
    UNDEFINED_KERNEL = "error", "Write it, or remove the entry."
    WRONG_NAMESPACE = "error", "Make the list and the source agree."
    DOUBLED_NAMESPACE = "error", "Remove `native::` from the name."
    HIDDEN_KERNEL = "error", "Make it an ordinary function."
    DUPLICATE_OPERATOR = "error", "Remove one entry."
    MALFORMED_LIST = "error", "Mend the line that the message names."
    MISSING_LIST = "error", "Add or rename the file."
    MISSING_SOURCE = "error", "Update the CMake code."
    MISSING_FAMILY = "error", "Update `family` or `layout.backend`."
    MISSING_PATH = "error", "Update the path; the message gives its likely new place."
    CMAKE = "error", "Mend the CMake code that the message names."
    UNREADABLE = "error", "Make the file readable, UTF-8 or smaller."
    COMPILE = "error", "Make the source and the pinned library agree."
    UNREAD = "note", "To check it too, fetch what is absent before the audit."
    UNBUILT_FAMILY = "note", "Add a core for the family, which may be `disabled`."
    OTHER_FAMILY = "note", "Give the core the CMake option that selects its family."
    STRAY = "note", "Move it into the layout, or delete it."
    UNCHECKED = "note", "Nothing: only the licensed build checks it."
    COMPILES = "note", "If that was why the core is disabled, enable it."
    MISSING_OPERATOR = (
        "error",
        "Add a kernel to the list, or export the model without the operator.",
    )

    def __init__(self, severity: Literal["error", "note"], remedy: str) -> None:
        self.severity: Literal["error", "note"] = severity
        self.remedy = remedy

    @property
    def id(self) -> str:
        return self.name.lower().replace("_", "-")

    def finding(self, message: str, file: str, line: int | None = None) -> Finding:
        return Finding(self.id, message, file, line, severity=self.severity)

    def adopt(self, finding: Finding) -> Finding:
        """Report under this rule what the YAML reader found, or placed in the matrix."""
        return finding._replace(rule=self.id, severity=self.severity)
