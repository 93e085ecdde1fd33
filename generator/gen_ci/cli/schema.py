"""`gen-ci schema`."""

from argparse import Namespace

from gen_ci.matrix.schema import schema_text


def main(arguments: Namespace) -> int:
    print(schema_text(), end="")
    return 0
