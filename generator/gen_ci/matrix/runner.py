"""Models of where a job runs, and of what it must wait for there."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from gen_ci.matrix.values import Line, Model, SettingName, Words, shorthand

NOT_LINUX = re.compile(r"(?<![a-z])(windows|macos|osx)(?![a-z])", re.IGNORECASE)


def _label(text: str) -> str:
    if "," in text:
        raise ValueError(f"a label holds no comma; write several as a list: [{text}]")
    if NOT_LINUX.search(text):
        raise ValueError(f"gen-ci runs only on Linux, not on {text!r}; a raw job may use it")
    return text


Label = Annotated[Line, AfterValidator(_label)]


class Runner(Model):
    """The machines that may take a job. They must run Linux. Text or a list is the labels."""

    labels: Words[Label] = []
    """The labels that a runner must all have."""
    group: Line | None = None
    """The group that it must be in."""
    variable: SettingName | None = None
    """Name of a CI variable that holds one label, by which a fork can swap the runner."""
    default: Words[Label] = []
    """The labels when that variable is not set."""

    @model_validator(mode="after")
    def _names_a_runner(self) -> Self:
        if self.variable and not self.default:
            raise ValueError("give a `default`: pull requests from forks see no variables")
        if self.labels and self.default:
            raise ValueError("give either `labels` or `default`, not both")
        if not (self.labels or self.default or self.group):
            raise ValueError("give `labels` or a `group`")
        return self


class Concurrency(Model):
    """A group whose jobs run one at a time, across all runs. Plain text is the group."""

    group: Line
    """Its name. `{core}` is the job's core."""
    queue: Literal["max", "single"] = "max"
    """With `max`, up to 100 jobs wait their turn. With `single`, a new job cancels the one that
    waits. actionlint 1.7.12 does not know `max`."""


RunnerOrLabels = Annotated[Runner, shorthand("labels", or_list=True)]
ConcurrencyOrGroup = Annotated[Concurrency, shorthand("group")]
