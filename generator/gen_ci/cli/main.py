"""The entry point: runs one command, and turns its errors into messages and exit codes."""

import gc
import importlib
import os
import signal
import sys

from gen_ci.cli.arguments import parse
from gen_ci.cli.output import say, show_error
from gen_ci.errors import GenCiError, from_os_error


def main() -> int:
    arguments = parse()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # A cancelled job gets SIGTERM. Unwinding, as for Ctrl-C, stops children and removes drafts.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if arguments.verbose:
        from gen_ci.cli.verbose import show_log

        show_log()
    try:
        # Imports make many objects and no garbage, so collecting among them, now and at exit,
        # would cost a sixth of `--check`.
        gc.disable()
        command = importlib.import_module(f"gen_ci.cli.{arguments.command or 'generate'}")
        gc.freeze()
        gc.set_threshold(100_000)
        gc.enable()
        code: int = command.main(arguments)
        gc.freeze()
        sys.stdout.flush()
        return code
    except GenCiError as error:
        return show_error(error)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it at exit
        return 141
    except OSError as error:
        return show_error(from_os_error(error))
    except KeyboardInterrupt:
        say("gen-ci: interrupted")
        return 130
