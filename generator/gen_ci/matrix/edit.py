"""Changes a value in a matrix file, and leaves its comments and layout as they are."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from gen_ci.errors import InputError
from gen_ci.matrix import reader
from gen_ci.system.files import write_atomically


def edit_matrix(
    path: Path, edit: Callable[[str, Any], str], changes: dict[str, Any], by_hand: str
) -> None:
    """Save what `edit` makes of the text and its YAML node, if only `changes` have changed."""
    expected = reader.read(path).data | changes
    try:
        text = path.read_bytes().decode()
        top = yaml.compose(text, yaml.BaseLoader)  # the C loader's positions leave out a BOM
        edited = edit(text, top).encode()
        is_safe = reader.parse(edited, str(path)).data == expected
    except (InputError, UnicodeError, yaml.YAMLError):
        is_safe = False
    if not is_safe:
        raise InputError(f"cannot edit {path} safely; {by_hand}")
    write_atomically(path, edited)


def set_value(path: Path, key: str, value: str) -> None:
    """Replace the text of a top-level key."""

    def edit(text: str, top: Any) -> str:
        for name, node in top.value:
            if name.value == key:
                quote = node.style if node.style in ("'", '"') else ""
                start, end = node.start_mark.index, node.end_mark.index
                end = start + len(text[start:end].rstrip())  # a block ends after its line break
                new = f"{quote}{value}{quote}" if quote else as_value(value)
                return text[:start] + new + text[end:]
        return text

    edit_matrix(path, edit, {key: value}, f"set `{key}: {as_value(value)}` yourself")


def as_value(path_or_url: str) -> str:
    is_plain = re.fullmatch(r"[\w./+@:%~-]*\w", path_or_url)
    return path_or_url if is_plain else json.dumps(path_or_url, ensure_ascii=False)
