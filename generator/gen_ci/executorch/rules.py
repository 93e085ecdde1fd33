"""Every rule of `gen-ci audit` and `gen-ci model`. A test holds docs/audit.md to this table."""

from enum import Enum, auto
from typing import Literal

from gen_ci.findings import Finding


class Rule(Enum):
    """Its id is its name, in lower case and with hyphens."""

    UNLISTED_SOURCE = auto()
    UNDEFINED_KERNEL = auto()
    WRONG_NAMESPACE = auto()
    DOUBLED_NAMESPACE = auto()
    HIDDEN_KERNEL = auto()
    DUPLICATE_OPERATOR = auto()
    MALFORMED_LIST = auto()
    MISSING_LIST = auto()
    MISSING_SOURCE = auto()
    MISSING_FAMILY = auto()
    MISSING_PATH = auto()
    CMAKE = auto()
    UNREADABLE = auto()
    COMPILE = auto()
    UNREAD = auto()
    UNBUILT_FAMILY = auto()
    OTHER_FAMILY = auto()
    STRAY = auto()
    UNCHECKED = auto()
    COMPILES = auto()
    MISSING_OPERATOR = auto()

    @property
    def severity(self) -> Literal["error", "note"]:
        return "note" if self in _NOTES else "error"

    @property
    def id(self) -> str:
        return self.name.lower().replace("_", "-")

    def finding(self, message: str, file: str, line: int | None = None) -> Finding:
        return Finding(self.id, message, file, line, severity=self.severity)

    def adopt(self, finding: Finding) -> Finding:
        """Report under this rule what the YAML reader found, or placed in the matrix."""
        return finding._replace(rule=self.id, severity=self.severity)


_NOTES = {
    Rule.UNREAD,
    Rule.UNBUILT_FAMILY,
    Rule.OTHER_FAMILY,
    Rule.STRAY,
    Rule.UNCHECKED,
    Rule.COMPILES,
}
