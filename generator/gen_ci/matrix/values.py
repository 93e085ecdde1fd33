"""The kinds of value that keys take. Each check says how to mend what it refuses."""

import posixpath
import re
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from gen_ci.errors import InputError
from gen_ci.matrix.reader import OPENING_QUOTES, Unquoted

T = TypeVar("T")


class Model(BaseModel):
    # Only the outermost model is ever validated, so only it needs a validator built.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


def matching(pattern: str, expected: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"expected {expected}, not {text!r}")
        return text

    return AfterValidator(check)


def shorthand(key: str, *, or_list: bool = False) -> BeforeValidator:
    """Let plain text, or a list too, stand for a mapping that has only `key`."""
    kinds = (str, list) if or_list else str
    return BeforeValidator(
        lambda value: {key: value} if value and isinstance(value, kinds) else value
    )


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def as_paths(value: Any) -> Any:
    """Like `as_list`, but a comma shows that several were typed without their brackets."""
    return _as_items(value, r"\s*,\s*|^-\s+|\s+-\s+")


def as_words(value: Any) -> Any:
    """Like `as_paths`, for items in which a space would be just as odd."""
    return _as_items(value, r"^-\s+|\s+-\s+|[\s,]+")


def _as_items(value: Any, separator: str) -> Any:
    if isinstance(value, Unquoted) and re.search(separator, value):
        items = ", ".join(filter(None, re.split(separator, value)))
        raise ValueError(f"write a list in brackets, as [{items}]; or quote it, if it is one item")
    return as_list(value)


def as_switch(value: Any) -> Any:
    """Let `true` stand for a mapping with every default, and `false` for none."""
    if isinstance(value, str) and value.lower() in ("true", "false"):
        return {} if value.lower() == "true" else None
    return value


def expand(text: str, environment: Mapping[str, str]) -> str:
    """Replace each `$ENV{NAME}`."""

    def value(match: re.Match[str]) -> str:
        if match[1] not in environment:
            raise InputError(f"{text!r} uses the environment variable {match[1]}, which is not set")
        return environment[match[1]]

    return re.sub(r"\$ENV\{(\w+)\}", value, text)


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("has no value")
    return text


def _reason(text: str) -> str:
    if text.lower() in ("true", "false", "yes", "no", "on", "off", "0", "1", "null", "~"):
        raise ValueError(f"expected the reason in words, not {text!r}; to enable, delete the line")
    return _filled(text)


def _line(text: str) -> str:
    if "${{" in text:
        raise ValueError("this key takes no `${{ }}` expression")
    if re.search(r"[\0-\x1f\x7f-\x9f]", text) or len(text.splitlines()) > 1:
        raise ValueError(f"expected one line, with no control character, not {text!r}")
    return _filled(text)


def _script(text: str) -> str:
    if "${{" in text:
        raise ValueError(
            "a `${{ }}` expression in a script invites injection: "
            "put it under `env`, and use that variable here"
        )
    if not text.isascii() and "<<" not in text:  # a here-document may hold any text
        bare = re.sub(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(?<!\S)#.*""", "_", text)
        if quote := re.search(rf"(?<![^\s=(])[{OPENING_QUOTES}]", bare):
            raise ValueError(f"the shell does not take {quote[0]} for a quote: use ' or \"")
    return _filled(text)


def _expression(text: str) -> str:
    if "${{" in text and "$ENV{" in text:
        raise ValueError("`${{ }}` and `$ENV{}` do not mix: give each a variable of its own")
    return text


def _without_expression(text: str) -> str:
    if "${{" in text:
        raise ValueError("put the `${{ }}` expression under the stage's `env`, and use $ENV{NAME}")
    return text


def project_path(text: str) -> str:
    path = posixpath.normpath(_line(text))
    if "\\" in path:
        raise ValueError(f"write {text!r} with forward slashes")
    if re.match(r"/|~(/|$)|[A-Za-z]:/|\.\.(/|$)", path):
        raise ValueError(f"{text!r} leaves the repository: paths start at the project's root")
    return path


def _setting_name(text: str) -> str:
    if text.startswith("arn:"):
        raise ValueError("this is an ARN: store it in a CI variable, and give that variable's name")
    if not re.fullmatch(r"(?!GITHUB_)[A-Z_]\w*", text, re.ASCII | re.IGNORECASE):
        raise ValueError(
            "expected the name of a CI variable or secret, never its value: "
            "letters, digits and _, not starting with GITHUB_"
        )
    return text


def _pattern(text: str) -> str:
    try:
        groups = re.compile(text).groups
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression: {error}") from None
    if groups != 1:
        raise ValueError("the pattern needs exactly one (group), around the number")
    return text


def _ignore_pattern(text: str) -> str:
    if re.search(r"\[:\w+:\]", text):
        raise ValueError("gen-ci knows no classes such as [:digit:]: write a range, such as [0-9]")
    if text.strip() == "!" or "\\" in text or "[" in text:  # nothing else can be malformed
        from pathspec import GitIgnoreSpec

        try:
            GitIgnoreSpec.from_lines([text])
        except (ValueError, re.error):
            raise ValueError(f"{text!r} is not a .gitignore pattern") from None
    return text


def parse_bytes(value: Any) -> int:
    match = isinstance(value, str) and re.fullmatch(
        r"(?:0[xX]([0-9a-fA-F_]{1,20})|([0-9][0-9_]{0,19})) ?(?:([KMG])(?:iB)?)?", value
    )
    if not match:
        raise ValueError("expected a number of bytes, such as 4096, 0x1000 or 4KiB")
    number = int((match[1] or match[2]).replace("_", ""), 16 if match[1] else 10)
    return number << 10 * " KMG".index(match[3] or " ")


OneOrMore = Annotated[list[T], BeforeValidator(as_list)]
Paths = Annotated[list[T], BeforeValidator(as_paths)]
Words = Annotated[list[T], BeforeValidator(as_words)]

Filled = Annotated[str, AfterValidator(_filled)]
Reason = Annotated[str, AfterValidator(_reason)]
Line = Annotated[str, AfterValidator(_line)]
Script = Annotated[str, AfterValidator(_script)]
Expression = Annotated[str, AfterValidator(_expression)]
EnvText = Annotated[str, AfterValidator(_without_expression)]
ProjectPath = Annotated[str, AfterValidator(project_path)]
SettingName = Annotated[str, AfterValidator(_setting_name)]
NumberPattern = Annotated[str, AfterValidator(_pattern)]
IgnorePattern = Annotated[Line, AfterValidator(_ignore_pattern)]
Bytes = Annotated[int, BeforeValidator(parse_bytes)]

Name = Annotated[str, matching(r"\w[\w.+-]{0,99}", "a name of letters, digits and _ . + -")]
CoreName = Annotated[str, matching(r"(?!all$)\w[\w-]*", "a name of letters, digits, _ and -")]
JobName = Annotated[str, matching(r"[A-Za-z_][\w-]*", "a letter, then letters, digits, _ and -")]
EnvName = Annotated[str, matching(r"[A-Za-z_]\w*", "the name of an environment variable")]
OptionName = Annotated[str, matching(r"(?!-D)[\w./+-]+(:[A-Z]+)?", "a CMake variable, without -D")]
Commit = Annotated[str, matching("[0-9a-f]{40}", "a commit's 40 hex digits")]


class Variable(Model):
    """A value that a fork can swap by setting a CI variable. Plain text is a fixed value."""

    variable: SettingName | None = None
    """Name of the CI variable that holds the value."""
    default: Line | None = None
    """The value when that variable is not set."""


class Container(Model):
    """An image for the job to run in. Plain text is the image."""

    image: Line
    """The image, best pinned as `name@sha256:...`."""
    username: Line | None = None
    """User name for a private registry."""
    password_secret: SettingName | None = None
    """Name of the secret that holds that user's password. It makes the job licensed."""
    options: Line | None = None
    """Further options for `docker create`."""


TextOrVariable = Annotated[Variable, shorthand("default")]
Image = Annotated[Container, shorthand("image")]
