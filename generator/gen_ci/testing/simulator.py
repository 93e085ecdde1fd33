"""A simulator's command line."""

import re

_PLACEHOLDER = re.compile(r"(?:,arg=)?\{(?:program|args)\}|\{uart\}")


def fill(template: list[str], program: str, args: list[str], uart: str) -> list[str]:
    def semihosting(values: list[str]) -> str:
        """QEMU takes one `arg=` for each, and reads a doubled comma as a comma."""
        return "".join(f",arg={value.replace(',', ',,')}" for value in values)

    values = {
        ",arg={program}": semihosting([program]),
        ",arg={args}": semihosting(args),
        "{program}": program,
        "{args}": " ".join(args),
        "{uart}": uart,
    }
    command: list[str] = []
    for word in template:
        command += args if word == "{args}" else [_PLACEHOLDER.sub(lambda m: values[m[0]], word)]
    return command
