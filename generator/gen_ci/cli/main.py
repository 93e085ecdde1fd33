"""The entry point: runs one command, and turns its errors into messages and exit codes."""

import importlib
import os
import signal
import sys

from gen_ci.cli.arguments import parser
from gen_ci.cli.output import report, say
from gen_ci.errors import GenCiError, InvalidFileError, SurroundingsError, from_os_error


def main() -> int:
    arguments = parser().parse_args()
    if arguments.command and (arguments.check or arguments.lintrunner):
        parser().error(f"--check and --lintrunner do not apply to `{arguments.command}`")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # A cancelled job gets SIGTERM. Unwinding, as for Ctrl-C, stops children and removes drafts.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        command = importlib.import_module(f"gen_ci.cli.{arguments.command or 'generate'}")
        code: int = command.main(arguments)
        sys.stdout.flush()
        return code
    except InvalidFileError as error:
        report(error.findings, sys.stderr)
        return error.exit_code
    except GenCiError as error:
        say(f"gen-ci: {error}")
        return error.exit_code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it at exit
        return 141
    except OSError as error:
        say(f"gen-ci: {from_os_error(error)}")
        return SurroundingsError.exit_code
    except KeyboardInterrupt:
        say("gen-ci: interrupted")
        return 130
