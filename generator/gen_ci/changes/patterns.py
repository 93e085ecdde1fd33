"""Finds the paths that a command or a setting may name.

The text is not parsed as shell code. Every word that could be a path is taken for one, because a
word too many only makes a job run.

A pattern starts at the root, and may hold the wildcards of `fnmatch`. A leading `**/` stands for a
folder that is not known.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

ANYWHERE = "**/"

_ROOT = r"\$(?:ENV)?[{(]?(?:GEN_CI_ROOT|GITHUB_WORKSPACE)\b[})]?|\$\{\{\s*github\.workspace\s*\}\}"
_VARIABLE = r"\$\{\{.*?\}\}|\$(?:ENV)?\{[^{}]*\}|\$\w+"
_ALTERNATIVES = r"\{[^{}\s]*\}"  # such as {a,b}
_QUOTED = r"""'([^'\n]*)'|"([^"\n]*)"|((?:[^\s\\'"]|\\.)+)"""
_SEPARATORS = r"""[\s'"`;:,=|&<>(){}]+"""
_FOLDER_CHANGE = r"""(?:\bcd|\bpushd|\s-C|--directory=?)\s*(?:--\s+)?([^\s;&|)]+)"""
_MODULE = r"(?:\s-m\s*|\b(?:import|from|pyargs)\s+)(\w[\w.]*)"


@cache  # many jobs share each setting
def patterns_in(text: str, folders: frozenset[str]) -> set[str]:
    """`folders` are those, beside the root, from which the text's relative paths may start."""
    text = re.sub(_ROOT, ".", text.replace("\\\n", ""))
    unquoted = re.sub("['\"]", "", text)
    starts = {*folders, *re.findall(_FOLDER_CHANGE, unquoted)}
    words = {*_words(text), *_words(unquoted)}
    words |= {bare for word in words for bare in _without_prefix(word)}
    words |= {posixpath.join(start, w) for w in words if w.startswith("..") for start in starts}
    for module in re.findall(_MODULE, unquoted):
        words.update(_module_files(module))
    return {pattern for word in words if (pattern := _pattern(word))}


def _words(text: str) -> Iterator[str]:
    with_wildcards = re.sub(_ALTERNATIVES, "*", re.sub(_VARIABLE, "**", text))
    yield from re.split(_SEPARATORS, with_wildcards)
    # These hold paths of their own: ${NAME:-default}, {one,other} and hashFiles('path').
    for inner in re.findall(r"\{([^{}]*)\}", text):
        if re.search("[-=,(]", inner):
            yield from re.split(_SEPARATORS, inner.replace(":-", " "))
    # A name may hold separators if it is quoted or escaped, or is a setting's whole value.
    whole = ["".join(groups) for groups in re.findall(_QUOTED, with_wildcards)]
    for value in (*whole, *with_wildcards.splitlines()):
        for item in (value, *re.split("[;:=]", value)):
            yield item.strip().replace("\\", "")


def _without_prefix(word: str) -> Iterator[str]:
    """The path in `@file`, `-Ifolder`, `-isystemfolder` or `-xzffile`, and in `package[extra]`."""
    if word.startswith("@"):
        yield word[1:]
    elif option := re.match("-[A-Za-z]{1,10}", word):
        yield from (word[length:] for length in range(2, option.end() + 1))
    elif word.endswith("]"):
        yield word.rpartition("[")[0]


def _module_files(module: str) -> Iterator[str]:
    """What Python may load for a module. The first name may be that of the checkout itself."""
    names = module.split(".")
    for start, parts in ((ANYWHERE, names), ("", names[1:])):
        if parts:
            yield start + "/".join(parts) + ".py"
            yield (start if len(parts) > 1 else "") + "/".join(parts)
        for length in range(1, len(parts)):
            yield "/".join([*parts[:length], "__init__.py"])


def _pattern(word: str) -> str | None:
    """None for a word such as `.` or `*`: what matters in the whole tree is for `ignore` to say."""
    path = posixpath.normpath(word)
    rest = re.sub(r"^(?:/|(?:\.\.|\*\*|~)/)+", "", path)
    if not re.search(r"\w", rest):
        return None
    # A lone `*.md` may be meant for a program that searches, as in `find -name`.
    is_search = "*" in rest and "/" not in rest
    return ANYWHERE + rest if rest != path or is_search else rest
