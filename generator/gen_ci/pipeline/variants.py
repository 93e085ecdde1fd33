"""Finds the variants for which a stage has a job, from its own axes and those of its needs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from math import prod
from typing import NamedTuple

from gen_ci.pipeline.key import JobKey

MAX_COMBINATIONS = 10_000  # of one stage, before `except`

Axes = dict[str, list[str]]  # the values of each axis


class Origin(NamedTuple):
    """A value of an axis, as one stage defines it."""

    stage: str
    axis: str
    value: str


class Node(NamedTuple):
    """A job of the graph."""

    key: JobKey
    needs: tuple[str, ...] = ()  # ids
    variant: Mapping[str, str] = {}  # its value on each axis
    origins: tuple[Origin, ...] = ()  # whose settings it takes; a later one overrides


def axes_of(nodes: Iterable[Node]) -> Axes:
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for node in nodes:
        for axis, value in node.variant.items():
            found[axis][value] = None
    return {axis: list(values) for axis, values in found.items()}


class Need(NamedTuple):
    """A stage that is needed, as the jobs of one core see it."""

    nodes: list[Node]  # those of that core
    axes: Axes  # of the whole stage


class Combinations:
    """The jobs that a stage has for one core, before `except` and `shards`."""

    def __init__(self, key: JobKey, own: Axes, needs: list[Need], inherits: bool) -> None:
        self._key, self._own, self._needs = key, own, needs
        offered = axes_of(node for need in needs for node in need.nodes)
        every = (offered if inherits else {}) | own
        self._axes = {axis: values for axis, values in every.items() if values}
        self._shared = self._axes.keys() & offered.keys()
        self.count = prod(map(len, self._axes.values()))

    def __iter__(self) -> Iterator[Node]:
        indexes = [self._index(need) for need in self._needs]
        for values in product(*self._axes.values()):
            variant = dict(zip(self._axes, values, strict=True))
            matches = [
                [
                    node
                    for axes, nodes in index.items()
                    for node in nodes.get(tuple(variant[axis] for axis in axes), ())
                ]
                for index in indexes
            ]
            if self._is_provided_for(variant, matches):
                yield self._node(variant, [node for nodes in matches for node in nodes])

    def _index(self, need: Need) -> dict[tuple[str, ...], dict[tuple[str, ...], list[Node]]]:
        """A need's jobs by the axes that they share with this stage, and then by their values."""
        index: dict[tuple[str, ...], dict[tuple[str, ...], list[Node]]] = defaultdict(dict)
        for node in need.nodes:
            axes = tuple(axis for axis in self._axes if axis in node.variant)
            index[axes].setdefault(tuple(node.variant[axis] for axis in axes), []).append(node)
        return index

    def _is_provided_for(self, variant: dict[str, str], matches: list[list[Node]]) -> bool:
        """Some need has each inherited value, and no need has left this combination out."""
        for need, nodes in zip(self._needs, matches, strict=True):
            shared = variant.keys() & need.axes.keys()
            if not nodes and all(variant[axis] in need.axes[axis] for axis in shared):
                return False
        provided = {axis for nodes in matches for node in nodes for axis in node.variant}
        return self._shared <= provided

    def _node(self, variant: dict[str, str], needed: list[Node]) -> Node:
        inherited = (each for node in needed for each in node.origins if each.axis in variant)
        own = (Origin(self._key.stage, a, variant[a]) for a in self._own if a in variant)
        return Node(
            key=self._key._replace(variant=tuple(variant.values())),
            needs=tuple(node.key.id for node in needed),
            variant=variant,
            origins=tuple(dict.fromkeys((*inherited, *own))),
        )
