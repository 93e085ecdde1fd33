"""Reads a matrix file into its models, and reports every fault at its line."""

import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gen_ci.errors import InputError
from gen_ci.matrix import reader
from gen_ci.matrix.model import Matrix
from gen_ci.matrix.reader import Document, Problem


def read_matrix(path: Path) -> tuple[Document, dict[str, Any]]:
    """The file, and its keys without those that only hold anchors."""
    if not os.path.lexists(path):
        raise InputError(f"{path} does not exist: name the matrix with -f, or run `gen-ci init`")
    document = reader.read(path)
    if not isinstance(document.data, dict):
        raise document.error(Problem((), "expected a mapping with name, tool and stages"))
    keys = {key: value for key, value in document.data.items() if not key.startswith("x-")}
    return document, keys


def validate(document: Document, keys: dict[str, Any], known_problems: list[Problem]) -> Matrix:
    """`known_problems` are reported with the models' own, so that one run shows them all."""
    try:
        matrix = Matrix.model_validate(keys)
    except ValidationError as error:
        from gen_ci.matrix.explain import explain

        raise document.error(*explain(error), *known_problems) from None
    if known_problems:
        raise document.error(*known_problems)
    return matrix
