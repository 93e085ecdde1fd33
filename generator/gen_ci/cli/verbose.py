"""`--verbose`: shows what the rooms log."""

import logging

from gen_ci.cli.output import say


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        room = record.name.removeprefix("gen_ci.").partition(".")[0]
        say(f"[{room}] {record.getMessage()}")


def show_log() -> None:
    """Only gen-ci's own log: boto3's holds credentials."""
    logger = logging.getLogger("gen_ci")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(_Handler())
