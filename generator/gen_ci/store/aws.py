"""boto3's settings and errors, in gen-ci's terms."""

from collections.abc import Iterator
from contextlib import contextmanager

from botocore import exceptions
from botocore.config import Config
from urllib3.exceptions import HTTPError

from gen_ci.archives.retry import TIMEOUT, TransientError, is_transient
from gen_ci.errors import SurroundingsError

CONFIG = Config(
    connect_timeout=TIMEOUT,
    read_timeout=TIMEOUT,
    retries={"total_max_attempts": 1},  # botocore cannot resume a body, so retry.py does it all
    response_checksum_validation="when_required",  # SHA-256 covers every byte already
)

_RETRYABLE_CODES = {
    "RequestLimitExceeded",
    "RequestTimeout",
    "SlowDown",
    "Throttling",
    "ThrottlingException",
}
_CONNECTION_ERRORS = (
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
    HTTPError,  # botocore lets urllib3's TLS errors through while a body is read
)


def code(error: exceptions.ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")


def status(error: exceptions.ClientError) -> int:
    return error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)


def summary(error: exceptions.ClientError) -> str:
    """The code and message alone: other fields of an answer may repeat the session's token."""
    message = error.response.get("Error", {}).get("Message")
    return ": ".join(filter(None, [code(error) or f"HTTP {status(error)}", message]))


def is_retryable(error: exceptions.ClientError) -> bool:
    return is_transient(status(error)) or code(error) in _RETRYABLE_CODES


@contextmanager
def explained(purpose: str) -> Iterator[None]:
    """Turn whatever boto3 raises into an error that says "cannot <purpose>"."""
    try:
        yield
    except exceptions.ClientError as error:
        kind = TransientError if is_retryable(error) else SurroundingsError
        raise kind(f"cannot {purpose}: {summary(error)}") from None
    except _CONNECTION_ERRORS as error:
        raise TransientError(f"cannot {purpose}: {error}") from None
    except exceptions.NoCredentialsError:
        raise SurroundingsError(
            f"cannot {purpose}: there are no AWS credentials; set AWS_PROFILE, or log in"
        ) from None
    except (exceptions.BotoCoreError, ValueError) as error:  # ValueError: a malformed endpoint
        raise SurroundingsError(f"cannot {purpose}: {error}") from None
