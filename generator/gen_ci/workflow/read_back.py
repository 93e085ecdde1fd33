"""Reads a job's rendered text into a WorkflowJob, so that checks see what GitHub will see."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import yaml

from gen_ci.matrix.raw import WorkflowJob
from gen_ci.matrix.reader import MAX_DEPTH, MAX_VALUES

_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"


class InvalidYamlError(ValueError):
    """Rendered text that GitHub would not read. It quotes the line, which is in no file yet."""

    def __init__(self, problem: str, text: str = "", mark: Any = None) -> None:
        lines = text.split("\n")[: mark.line + 1] if mark else []
        at = next((f" at {line.strip()!r}" for line in reversed(lines) if line.strip()), "")
        super().__init__(f"the result is not valid YAML{at}: {problem}")


class JobReader:
    """Reads the jobs of one workflow, within limits on their size that aliases cannot evade."""

    def __init__(self) -> None:
        self._values = 0
        self._read_alike: set[str] = set()  # shapes of text on which the two parsers agree

    def read(self, text: str, customised: bool) -> WorkflowJob:
        """The job in `text`, with every scalar as text. Raises ValueError if it is malformed."""
        # The parser for YAML 1.2 is slow. The versions differ in punctuation, not in words, and
        # most jobs differ only in words, so it reads one job of each shape.
        shape = re.sub(r"(?<!\\)[A-Za-z0-9]+", "w", text) if customised else ""
        is_new = customised and shape not in self._read_alike
        data = self._plain(_parse(text, as_version_1_2=is_new), text, depth=0)
        if is_new:
            with suppress(InvalidYamlError):
                if data == JobReader()._plain(_parse(text, as_version_1_2=False), text, depth=0):
                    self._read_alike.add(shape)
        (job,) = data.values()
        return WorkflowJob.from_mapping(job)

    def _plain(self, node: Any, text: str, depth: int) -> Any:
        """A node of either parser as dicts, lists and texts."""
        if node.id == "scalar":
            return node.value
        self._values += len(node.value)
        if self._values > MAX_VALUES:
            raise InvalidYamlError(f"more than {MAX_VALUES:,} values once aliases are expanded")
        if depth > MAX_DEPTH:
            raise InvalidYamlError(_TOO_DEEP)
        if node.id == "sequence":
            return [self._plain(item, text, depth + 1) for item in node.value]
        mapping = {}
        for key, value in node.value:
            if key.id != "scalar":
                raise InvalidYamlError("a key must be text", text, key.start_mark)
            if key.value in mapping:
                raise InvalidYamlError(f"duplicate key {key.value!r}", text, key.start_mark)
            if key.value == "<<" and not key.style:
                raise InvalidYamlError("GitHub does not merge with `<<`", text, key.start_mark)
            mapping[key.value] = self._plain(value, text, depth + 1)
        return mapping


def _parse(text: str, as_version_1_2: bool) -> Any:
    """A user's template can write any YAML, so its result is parsed as 1.2, as GitHub does.

    What gen-ci writes means the same in every version, so libyaml, which is far faster, will do.
    """
    compose: Callable[[str], Any] = partial(yaml.compose, Loader=yaml.CBaseLoader)
    if as_version_1_2:
        from ruamel.yaml import YAML

        compose = YAML(typ="base", pure=True).compose
    try:
        return compose(text)
    except RecursionError:
        raise InvalidYamlError(_TOO_DEEP) from None
    except Exception as error:  # The two parsers' errors are alike, but share no base class.
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise InvalidYamlError(problem, text, getattr(error, "problem_mark", None)) from None
