"""One error class for each exit code."""

from gen_ci.findings import Finding


class GenCiError(Exception):
    """An expected failure: the command line prints it without a traceback."""

    exit_code: int


class FailureError(GenCiError):
    """Drift, a finding, or a failed build or test."""

    exit_code = 1


class InputError(GenCiError):
    """Bad input or usage."""

    exit_code = 2


class SurroundingsError(GenCiError):
    """Credentials, the store, a download or a program let us down."""

    exit_code = 3


def from_os_error(error: OSError) -> SurroundingsError:
    return SurroundingsError(f"{error.filename}: {error.strerror}" if error.filename else error)


class InvalidFileError(InputError):
    """Everything that is wrong with an input file, at once."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__("\n".join(map(str, findings)))
        self.findings = findings
