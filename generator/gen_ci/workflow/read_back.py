"""Reads a job's rendered text into a WorkflowJob, so that checks see what GitHub will see."""

from typing import Any

import yaml

from gen_ci.matrix.raw import WorkflowJob
from gen_ci.matrix.reader import MAX_DEPTH, MAX_VALUES


class InvalidYamlError(ValueError):
    """Rendered text that GitHub would not read. It quotes the line, which is in no file yet."""

    def __init__(self, problem: str, text: str = "", mark: Any = None) -> None:
        lines = text.split("\n")[: mark.line + 1] if mark else []
        at = next((f" at {line.strip()!r}" for line in reversed(lines) if line.strip()), "")
        super().__init__(f"the result is not valid YAML{at}: {problem}")


class _Loader(yaml.CBaseLoader):
    def resolve(self, *_: Any, **__: Any) -> str:
        return ""  # no tag is ever used, and finding each node's would take a fifth of the time


class JobReader:
    """Reads the jobs of one workflow, within limits on their size that aliases cannot evade."""

    def __init__(self) -> None:
        self._values = 0

    def read(self, text: str) -> WorkflowJob:
        """The job in `text`, with every scalar as text. Raises ValueError if it is malformed."""
        # libyaml reads YAML 1.1, and GitHub 1.2. They disagree on which characters end a line, but
        # the templates' `indent` has turned each of those into a plain line break.
        try:
            top = yaml.compose(text, _Loader)
        except yaml.MarkedYAMLError as error:
            raise InvalidYamlError(str(error.problem), text, error.problem_mark) from None
        except yaml.YAMLError as error:
            raise InvalidYamlError(str(error).partition("\n")[0]) from None
        (job,) = self._plain(top, text, depth=0).values()
        return WorkflowJob.from_mapping(job)

    def _plain(self, node: Any, text: str, depth: int) -> Any:
        """A node as dicts, lists and texts."""
        if node.id == "scalar":
            return node.value
        self._values += len(node.value)
        if self._values > MAX_VALUES:
            raise InvalidYamlError(f"more than {MAX_VALUES:,} values once aliases are expanded")
        if depth > MAX_DEPTH:
            raise InvalidYamlError(f"nested more than {MAX_DEPTH} levels deep")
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
