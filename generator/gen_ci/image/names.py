"""Symbols' names as a programmer wrote them."""

import re
from contextlib import suppress

# The compiler numbers local statics and the copies of a function that it specialises, as in
# `table.3` and `f.constprop.0`. An edit elsewhere in the file can renumber them.
_SERIAL_NUMBER = re.compile(r"(?:\.llvm|\.__uniq)?[.$][0-9]+(?=[.$]|$)")
# Xtensa's assembler takes no dot in a name, so there GCC marks such a copy with a `$`.
_COPY = re.compile(r"(?:\$(?:[a-z_]+|[0-9]+))+$")
# Rust's older mangling is that of C++, with a hash as the last part and escapes in the others.
_OLD_RUST = re.compile(r"_ZN(.+)17h[0-9a-f]{16}E(\..*)?")
_RUST_ESCAPE = re.compile(r"(?:(?<![^:])_)?\$(?:u([2-7][0-9a-f])|([A-Z]{1,2}))\$")
_RUST_SIGNS = dict(zip(("SP", "BP", "RF", "LT", "GT", "LP", "RP", "C"), "@*&<>(),", strict=True))


def shown(name: str) -> str:
    return name if name.isprintable() else ascii(name)


def steady(name: str) -> str:
    """The name by which two builds know the same symbol."""
    if name.isidentifier() and "17h" not in name and name[:2] != "_R":  # as most are
        return name
    name = shown(name)
    # A Rust symbol holds hashes, which change with a crate's version, features and compiler.
    if name.startswith("_R") or _OLD_RUST.fullmatch(name):
        name = demangled(name.partition(".llvm.")[0])
    return _SERIAL_NUMBER.sub("", name)


def demangled(name: str) -> str:
    if not name.startswith(("_Z", "_R")):
        return name
    from pycxxfilt import demangle

    with suppress(ValueError):  # a C name may start the same way
        if rust := _OLD_RUST.fullmatch(name):
            path = (demangle(f"_ZN{rust[1]}E") or name).replace("..", "::")
            return _RUST_ESCAPE.sub(_unescaped, path) + (rust[2] or "")
        return demangle(_COPY.sub(lambda copy: copy[0].replace("$", "."), name)) or name
    return name


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _RUST_SIGNS.get(escape[2], escape[0])
