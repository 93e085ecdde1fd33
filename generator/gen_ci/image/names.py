"""Symbols' names as a programmer wrote them."""

import re
from contextlib import suppress

# The compiler numbers local statics and the copies of a function that it specialises, as in
# `table.3` and `f.constprop.0`. An edit elsewhere in the file can renumber them.
_SERIAL_NUMBER = re.compile(r"[.$][0-9]+(?=[.$]|$)")


def steady(name: str) -> str:
    """The name by which two builds know the same symbol."""
    return _SERIAL_NUMBER.sub("", name)


def demangled(name: str) -> str:
    if name.startswith(("_Z", "_R")):
        from pycxxfilt import demangle

        with suppress(ValueError):  # a C name may start the same way
            return demangle(name) or name
    return name
