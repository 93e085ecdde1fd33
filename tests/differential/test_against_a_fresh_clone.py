"""After any edit, a run with a warm cache and a base agrees with fresh clones that have no cache.

By default it makes each kind of edit once. For a longer walk in each project, or another one:

    DIFFERENTIAL_STEPS=250 DIFFERENTIAL_SEED=7 scripts/isolated pytest tests/differential -s
"""

import hashlib
import json
import os
import shutil
import tarfile
from random import Random
from typing import NamedTuple

import pytest

from rig.edits import EDITS, FAULTS, Project
from rig.git import commit_all, git

STEPS = int(os.environ.get("DIFFERENTIAL_STEPS", "0"))
SEED = os.environ.get("DIFFERENTIAL_SEED", "1")
SIZE_LIMIT = 4000  # as in the project's matrix


class Outcome(NamedTuple):
    passed: bool
    artifacts: dict[str, tuple[int, str]]  # each file's mode and digest
    sizes: dict[str, int]
    result: dict
    log: str


def fault(project):
    name = project.random.choice(list(FAULTS))
    (project.root / name).write_text(FAULTS[name])


def walk(random):
    """Each step's edits. Every kind comes once before any comes again."""
    deck, steps = [], 0
    while steps < STEPS or (not STEPS and (deck or not steps)):
        deck = deck or random.sample([*EDITS, fault], len(EDITS) + 1)
        count = random.choice([1, 1, 2]) if STEPS else 3  # one edit can hide another's effect
        yield deck[:count]
        deck, steps = deck[count:], steps + 1


@pytest.fixture
def run(gen_ci):
    def call(root, variables, *arguments):
        done = gen_ci("run", *arguments, cwd=root, env=variables)
        log = done.stdout + done.stderr
        assert done.returncode in (0, 1), log
        result = json.loads((root / "gen-ci-out/reports/build/result.json").read_text())
        assert (result["verdict"] == "passed") == (done.returncode == 0), log
        artifacts = {}
        if result["artifacts"]:
            with tarfile.open(root / result["artifacts"]) as archive:
                for file in filter(tarfile.TarInfo.isfile, archive):
                    digest = hashlib.file_digest(archive.extractfile(file), "sha256").hexdigest()
                    artifacts[file.name] = file.mode, digest
        sizes = {
            image["name"]: sum(section["size"] for section in image["sections"])
            for image in result["images"]
        }
        return Outcome(done.returncode == 0, artifacts, sizes, result, log)

    return call


@pytest.fixture
def in_a_fresh_clone(run, tmp_path):
    outcomes = {}

    def call(project, commit):
        key = commit, *project.variables.values()
        if key not in outcomes:
            folder = tmp_path / "fresh"
            clone = folder / project.root.name
            git(tmp_path, "clone", "--quiet", "--no-checkout", project.root, clone)
            git(clone, "checkout", "--quiet", commit)
            git(clone, "submodule", "--quiet", "update", "--init")
            no_cache = {"CCACHE_DISABLE": "1", "GEN_CI_CACHE": folder / "cache"}
            outcomes[key] = run(clone, project.variables | no_cache)
            assert outcomes[key].result["cache_hits"] == 0
            shutil.rmtree(folder)
        return outcomes[key]

    return call


def assert_agreement(ours, head, base):
    is_measured = head.passed and base.passed
    expected = {
        name: (base.sizes[name], size)
        for name, size in head.sizes.items()
        if is_measured and name in base.sizes
    }
    grew_too_much = any(after - before > SIZE_LIMIT for before, after in expected.values())
    assert ours.passed == (head.passed and not grew_too_much), ours.log
    assert ours.artifacts == (head.artifacts if ours.passed else {})
    assert ours.sizes == head.sizes
    if not head.passed:
        return
    comparison = ours.result["comparison"]
    if comparison.get("same_inputs"):  # the base was not run, so it had better be the same
        assert base.artifacts == head.artifacts
    else:
        totals = {image["name"]: image["total"] for image in comparison["images"]}
        compared = {name: (total["before"], total["after"]) for name, total in totals.items()}
        assert compared == expected, ours.log


@pytest.mark.parametrize("build_tool", ["make", "cmake"])
def test_seeded_edits(build_tool, run, in_a_fresh_clone, need, tmp_path, monkeypatch):
    need("ccache")
    (tmp_path / "gitconfig").write_text('[protocol "file"]\nallow = always\n')  # for the submodule
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / "ccache"))
    random = Random(f"{SEED} {build_tool}")
    project = Project(tmp_path, build_tool, random)
    base, hits = commit_all(project.root), 0
    first = run(project.root, project.variables)
    assert first.artifacts, first.log
    assert first.sizes

    for step, edits in enumerate(walk(random), start=1):
        for name in FAULTS:
            (project.root / name).unlink(missing_ok=True)
        for edit in edits:
            edit(project)
        if is_committed := random.random() < 0.5:
            commit_all(project.root)
        names = ", ".join(edit.__name__ for edit in edits)
        print(f"{build_tool} step {step}: {names}{'' if is_committed else ' (not committed)'}")

        ours = run(project.root, project.variables, "--against", base)
        head = commit_all(project.root)
        expected = in_a_fresh_clone(project, head)
        assert expected.passed == (fault not in edits), expected.log
        assert_agreement(ours, expected, in_a_fresh_clone(project, base))
        base, hits = head, hits + ours.result["cache_hits"]
    assert hits, "the cache was never used, so nothing was proved"
