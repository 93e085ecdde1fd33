"""The variables of a toolchain, and how they reach a shell, a job and a child."""

import json
import re
import subprocess
import sys

import pytest

from gen_ci.errors import InputError, SurroundingsError
from gen_ci.pipeline.project import load
from gen_ci.system.environment import without_credentials
from gen_ci.toolchain.provide import unconfigured
from rig.archives import tgz

AWKWARD = "a 'b' \"c\" $(touch x) `id` é\\\n::error::one\r::error::two\nEOF\nB=##[error]three"


def test_a_core_without_a_toolchain_needs_nothing(matrix, install, cache):
    matrix({}, {"host": {}})
    host = install("host")
    assert (host.variables, host.path, host.private) == ({}, [], [])
    assert not cache.exists()


def test_later_variables_use_and_override_earlier_ones(web, matrix, install, tmp_path):
    env = {"CC": "$ENV{GEN_CI_TOOLCHAIN}/bin/cc", "FLAGS": "-O2"}
    matrix(
        {"archive": web.offer(tgz({"bin/cc": "#!/bin/sh"})), "path": "bin", "env": env},
        archives={"SDK": web.offer(tgz({"board.h": ""}))},
        env={"FLAGS": "$ENV{FLAGS} -I$ENV{SDK} -I$ENV{GEN_CI_ROOT}"},
    )
    installed = install()
    variables, path, (sdk, tools) = installed.variables, installed.path, installed.public
    assert installed.private == []
    assert (sdk / "board.h").exists()
    assert path == [f"{tools}/bin"]
    assert variables == {
        "SDK": str(sdk),
        "GEN_CI_TOOLCHAIN": str(tools),
        "CC": f"{tools}/bin/cc",
        "FLAGS": f"-O2 -I{sdk} -I{tmp_path}",
    }


def test_a_matrix_cannot_export_a_credential(matrix, install):
    matrix({"env": {"COPY": "$ENV{AWS_SECRET_ACCESS_KEY}"}})
    with pytest.raises(InputError, match="AWS_SECRET_ACCESS_KEY"):
        install(env={"AWS_SECRET_ACCESS_KEY": "secret"})


@pytest.mark.parametrize(
    ("value", "folder"), [("", "default"), ("mine", "mine"), ("~/mine", "mine")]
)
def test_an_installed_toolchain(matrix, install, tmp_path, value, folder):
    (tmp_path / folder / "bin").mkdir(parents=True)
    matrix({"installed": {"variable": "KIT", "default": "$ENV{HOME}/default"}, "path": "bin"})
    assert install(env={"KIT": value, "HOME": str(tmp_path)}).path == [f"{tmp_path}/{folder}/bin"]


@pytest.mark.parametrize(
    ("toolchain", "message"),
    [
        ({"installed": {"variable": "KIT"}}, "KIT is not set"),
        ({"installed": "gone"}, "toolchains.tools.installed: there is no folder"),
        ({"installed": ".", "path": "bin"}, "toolchains.tools.path: there is no folder"),
        ({"installed": "a:b", "path": "."}, "cannot go on PATH"),
    ],
)
def test_a_toolchain_that_is_not_there(matrix, install, tmp_path, toolchain, message):
    (tmp_path / "a:b").mkdir()
    matrix(toolchain)
    with pytest.raises(SurroundingsError, match=message):
        install()


@pytest.mark.parametrize("in_job", ["", "true"])
def test_text_stays_text(matrix, gen_ci, start, tmp_path, in_job):
    for name in ("first $one", "it's second"):
        (tmp_path / name).mkdir()
    matrix({"installed": ".", "path": ["first $one", "it's second"], "env": {"A": AWKWARD}})
    files = {name: str(tmp_path / name) for name in ("GITHUB_ENV", "GITHUB_PATH")}
    with (tmp_path / "exports").open("wb") as exports:
        job = files | {"GITHUB_ACTIONS": in_job}
        assert start("fetch", "dsp", env=job, stdout=exports).wait() == 0

    script = '. ./exports && "$0" -c "import json, os; print(json.dumps(dict(os.environ)))"'
    seen = json.loads(subprocess.check_output(["sh", "-c", script, sys.executable], cwd=tmp_path))
    folders = [f"{tmp_path}/first $one", f"{tmp_path}/it's second"]
    assert (seen["A"], seen["PATH"].split(":")[:2]) == (AWKWARD, folders)
    assert (tmp_path / "GITHUB_PATH").read_text().splitlines() == folders[::-1]
    entries = re.findall(
        r"(?s)(\w+)<<(\S+)\n(.*?)\n\2\n", (tmp_path / "GITHUB_ENV").read_bytes().decode()
    )
    assert {name: value for name, _, value in entries}["A"] == AWKWARD
    if in_job:
        assert not re.search(r"(?m)^\s*::|##\[", (tmp_path / "exports").read_text())


def test_a_child_gets_no_credentials():
    kept = {"PATH": "/bin", "GITHUB_SHA": "1", "AWS_EC2_METADATA_DISABLED": "true"}
    names = ["AWS_SESSION_TOKEN", "AWS_PROFILE", "AWS_CONTAINER_CREDENTIALS_FULL_URI"]
    names += ["ACTIONS_ID_TOKEN_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_URL"]
    assert without_credentials(kept | dict.fromkeys(names, "secret")) == kept


@pytest.mark.parametrize(
    ("toolchain", "variables", "named"),
    [
        ({"archive": {"key": "a.tgz"}}, {"BUCKET": ""}, "BUCKET"),
        ({"archive": {"key": "a.tgz"}}, {"BUCKET": "kit"}, None),
        ({"archive": {"key": "a.tgz"}}, {"ROLE": "half set up"}, None),
        ({"installed": {"variable": "KIT"}, "license": {"server": "LM"}}, {}, "KIT and LM"),
        ({"installed": {"variable": "KIT"}, "license": {"server": "LM"}}, {"LM": "1@a"}, None),
        ({"installed": {"variable": "KIT", "default": "/opt/kit"}}, {}, None),
        ({"secrets": "ACTIVATION"}, {}, "ACTIVATION"),
        ({}, {}, None),
    ],
)
def test_only_a_machine_with_no_setting_is_unconfigured(
    matrix, monkeypatch, toolchain, variables, named
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    project = load(matrix(toolchain))
    reason = unconfigured(project, project.tools("dsp"))
    assert reason == (named and f"its toolchain needs {named}, which this machine does not set")


def test_a_pinned_archive_in_the_cache_needs_no_setting(web, matrix, install):
    public = web.offer(tgz({"cc": ""}))
    matrix({"archive": public})
    install()
    file = matrix({"archive": {"key": "a.tgz", "sha256": public["sha256"]}})
    project = load(file)
    assert unconfigured(project, project.tools("dsp")) is None
