"""The entry point: runs one command, and turns its errors into messages and exit codes."""

import gc
import importlib
import os
import signal
import sys
from contextlib import suppress
from types import ModuleType
from typing import NoReturn

from gen_ci.cli.arguments import parser
from gen_ci.cli.output import report, say
from gen_ci.errors import GenCiError, InvalidFileError, SurroundingsError


def main() -> NoReturn:
    code = run()
    with suppress(OSError):  # what came before an error; `run` reports a failure to write
        sys.stdout.flush()
    os._exit(code)  # all is closed by now, and freeing each object would only take time


def run() -> int:
    arguments = parser().parse_args()
    if arguments.command and (arguments.check or arguments.lintrunner):
        parser().error(f"--check and --lintrunner do not apply to `{arguments.command}`")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # A cancelled job gets SIGTERM. Unwinding, as for Ctrl-C, stops children and removes drafts.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        code: int = _import_quickly(arguments.command or "generate").main(arguments)
        sys.stdout.flush()
        return code
    except InvalidFileError as error:
        report(error.findings, sys.stderr)
        return error.exit_code
    except GenCiError as error:
        say(f"gen-ci: {error}")
        return error.exit_code
    except BrokenPipeError:
        return 141
    except OSError as error:
        say(f"gen-ci: {error.filename}: {error.strerror}" if error.filename else f"gen-ci: {error}")
        return SurroundingsError.exit_code
    except KeyboardInterrupt:
        say("gen-ci: interrupted")
        return 130


def _import_quickly(command: str) -> ModuleType:
    """Importing is most of a short command's time."""
    # pydantic searches every installed package for plugins, which is a tenth of `--check`.
    # Its switch, PYDANTIC_DISABLE_PLUGINS, still imports the search, and reaches our children.
    no_plugins = sys.modules["pydantic.plugin._loader"] = ModuleType("no_plugins")
    vars(no_plugins)["get_plugins"] = tuple
    gc.disable()  # imports make many objects and no garbage
    module = importlib.import_module(f"gen_ci.cli.{command}")
    gc.freeze()
    gc.enable()
    return module
