import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from gen_ci.archives import retry
from gen_ci.pipeline.project import load
from gen_ci.toolchain.provide import provide
from rig import faults, oidc, store
from rig.archives import sha256

SUBJECT = "repo:Acme/fw:environment:licensed"
STORE = {"variables": {"role": "ROLE", "region": "REGION", "bucket": "BUCKET"}}


class Quiet:
    def __init__(self):
        self.notes = []

    def note(self, text):
        self.notes.append(text)

    @contextmanager
    def transfer(self, title):
        yield lambda done, total: None


def _write(folder, toolchains, cores):
    matrix = {"name": "Demo", "tool": "./gen-ci", "repository": "Acme/fw", "store": STORE}
    matrix |= {"toolchains": toolchains, "cores": cores}
    matrix["stages"] = {"build": {"cores": "all", "run": "make"}}
    file = folder / "matrix.yaml"
    file.write_text(yaml.safe_dump(matrix, sort_keys=False))
    return file


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "my caché"
    monkeypatch.setenv("GEN_CI_CACHE", str(folder))
    for name in ("RUNNER_TEMP", "LM_LICENSE_FILE", *STORE["variables"].values()):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(retry, "FIRST_PAUSE", 0.001)
    return folder


@pytest.fixture
def cached(cache):
    """cached() names every folder of the cache that is installed or half-made."""
    return lambda: sorted(
        f"{each.parent.name}/{each.name}" for each in cache.glob("*/*") if each.is_dir()
    )


@pytest.fixture
def matrix(tmp_path):
    """matrix(toolchain, cores=None, **core) writes a matrix whose core `dsp` uses the toolchain."""

    def write(toolchain, cores=None, **core):
        cores = {"dsp": {"toolchain": "tools", **core}, **(cores or {})}
        return _write(tmp_path, {"tools": toolchain}, cores)

    return write


@pytest.fixture
def install(tmp_path, monkeypatch):
    """install(core, env) calls `provide` in this process, where retries do not wait."""

    def call(core="dsp", env=None, **options):
        with monkeypatch.context() as patch:
            for name, value in (env or {}).items():
                patch.setenv(name, value)
            project = load(tmp_path / "matrix.yaml")
            return provide(project, project.tools(core), Quiet(), **options)

    return call


@pytest.fixture
def progress():
    return Quiet()


@pytest.fixture
def start(tmp_path):
    """start(*arguments, env={}) starts the real command in a process group of its own."""
    started = []

    def popen(*arguments, env=None, **streams):
        started.append(
            subprocess.Popen(
                [Path(sys.executable).with_name("gen-ci"), *arguments],
                cwd=tmp_path,
                env=os.environ | (env or {}),
                text=True,
                start_new_session=True,
                **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
            )
        )
        return started[-1]

    yield popen
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def web(loopback_only):
    """A web server. web.offer(content) gives an `archive` for a matrix."""
    files = {}
    with faults.web(files) as server:

        def offer(content, digest=None):
            path = f"/archive-{len(files)}"
            files[path] = content
            return {"url": server.url + path, "sha256": digest or sha256(content)}

        server.offer = offer
        yield server


class Cloud:
    """The home repository's store and a fork's. Their roles may read the keys below."""

    KEYS = ("tools.tgz", "core.tgz", "boards/sdk é+1.zip")

    def __init__(self, issuer, server, home, fork):
        self.issuer, self.server, self.home, self.fork = issuer, server, home, fork
        self.s3 = server.s3

    def owner(self, account=None):
        return self.server.owner | (account or self.home).variables

    def job(self, subject=SUBJECT, account=None, via=None, **token):
        variables = (account or self.home).variables | self.issuer.job(subject, **token)
        return variables | {"GITHUB_ACTIONS": "true", "AWS_ENDPOINT_URL": (via or self.server).url}

    def put(self, key, content, digest=None, account=None):
        """As `store publish` leaves it."""
        metadata = {"sha256": digest or sha256(content)}
        bucket = (account or self.home).bucket
        self.s3.put_object(Bucket=bucket, Key=key, Body=content, Metadata=metadata)
        return {"key": key}


@pytest.fixture(scope="session")
def _cloud(tmp_path_factory, loopback_only, need):
    need(store.WEED)
    folder = tmp_path_factory.mktemp("cloud")
    archives = {f"A{number}": {"key": key} for number, key in enumerate(Cloud.KEYS)}
    file = _write(folder, {}, {"all-keys": {"archives": archives}})
    home = store.account(file, "home", "Acme@12/fw@345")
    fork = store.account(file, "fork", "Someone/fw")
    with oidc.issuer() as issuer, store.running(folder, issuer, [home, fork]) as server:
        yield Cloud(issuer, server, home, fork)


@pytest.fixture
def cloud(_cloud):
    for account in (_cloud.home, _cloud.fork):
        for key in Cloud.KEYS:
            _cloud.s3.delete_object(Bucket=account.bucket, Key=key)
    return _cloud


@pytest.fixture
def proxy(cloud):
    with faults.proxy(cloud.server.url) as server:
        yield server
