"""Generating and checking beside ghagen, and the other commands that only read the matrix."""

import compileall
import shutil
import subprocess

import yaml
from timing import GEN_CI, PEERS, REPOSITORY, Command, Row, race

OUTPUT = ".github/workflows/bench.yml"

# What a ghagen user would write, with the same jobs and steps as plain data.
GHAGEN_CONFIG = """\
from ghagen import App, Job, On, Step, Workflow

def keywords(mapping):
    return {{{{"if": "if_", "with": "with_"}}.get(key, key.replace("-", "_")): value
            for key, value in mapping.items()}}

top = {workflow!r}
jobs = {{
    name: Job(**keywords(job | {{"steps": [Step(**keywords(step)) for step in job["steps"]]}}))
    for name, job in top["jobs"].items()
}}
app = App(lockfile=None)
app.add_workflow(Workflow(**top | {{"on": On(**top["on"]), "jobs": jobs}}), "peer.yml")
"""


def matrix(jobs):
    """A matrix with this many jobs, counting gate, drift and result."""
    cores = {
        f"core{number}": {
            "toolchain": f"tools{number}",
            "config": {"name": f"config{number}", "archive": {"key": f"config{number}.tgz"}},
            "cmake": {f"OPTION_{number}": "ON"},
            "simulator": {"command": ["xt-run", "{program}", "{args}"]},
        }
        for number in range((jobs - 4) // 2)
    }
    test = {"program": "cmake-out/app", "expect": {"values": {"equal": [2.0]}}}
    return {
        "name": "Bench",
        "tool": "./third-party/gen-ci",
        "repository": "acme/firmware",
        "store": {"variables": {"role": "ROLE", "region": "REGION", "bucket": "BUCKET"}},
        "toolchains": {  # cores that share a toolchain would share batches, and so make fewer jobs
            core["toolchain"]: {"kind": "xtensa", "archive": {"key": "tools.tgz"}}
            for core in cores.values()
        },
        "cores": cores,
        "stages": {
            "host": {"run": "make check"},
            "build": {"cores": "all", "cmake": {"targets": "app"}, "artifacts": "cmake-out/app"},
            "test": {"needs": "build", "tests": {"add": test}},
        },
    }


def _project(folder, jobs):
    folder.mkdir()
    (folder / "matrix.yaml").write_text(yaml.safe_dump(matrix(jobs), sort_keys=False))
    subprocess.run([GEN_CI], cwd=folder, check=True, capture_output=True)
    workflow = yaml.safe_load((folder / OUTPUT).read_text())
    assert len(workflow["jobs"]) == jobs
    workflow["on"] = {event: value or {} for event, value in workflow.pop(True).items()}
    (folder / ".github/ghagen_workflows.py").write_text(GHAGEN_CONFIG.format(workflow=workflow))
    return folder


def rows(scratch):
    # An installed package has its bytecode, and so has the peer.
    compileall.compile_dir(REPOSITORY / "generator", quiet=1)
    for jobs in (6, 60, 200):
        folder = _project(scratch / f"jobs-{jobs}", jobs)
        ours, theirs = race(
            Command([GEN_CI], folder, prepare=(folder / OUTPUT).unlink),
            Command([PEERS / "ghagen", "synth"], folder),
        )
        yield Row(f"generate, {jobs} jobs", ours, "ghagen", theirs)
        ours, theirs = race(
            Command([GEN_CI, "--check"], folder),
            Command([PEERS / "ghagen", "check-synced"], folder),
        )
        yield Row(f"--check, {jobs} jobs", ours, "ghagen", theirs)
        for words in (["plan", "--changed", "src/main.c"], ["pin"], ["store", "policy"]):
            work = " ".join(words[:2]).removesuffix(" --changed")
            yield Row(f"{work}, {jobs} jobs", *race(Command([GEN_CI, *words], folder), runs=3))

    yield Row("schema", *race(Command([GEN_CI, "schema"])))
    empty = scratch / "empty"

    def start_again():
        shutil.rmtree(empty, ignore_errors=True)
        subprocess.run(["git", "init", "--quiet", empty], check=True)

    init = Command([GEN_CI, "init"], empty, prepare=start_again)
    yield Row("init", *race(init))
