"""Downloads from a URL that drop, stall, are killed, race each other, or find no room."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gen_ci.archives.retry import ATTEMPTS
from gen_ci.errors import SurroundingsError
from rig.archives import Folder, sha256, tgz
from rig.faults import Answer

NOISE = random.Random(0).randbytes(3 << 20)
ARCHIVE = tgz({".": Folder(0o555), "a": Folder(0o555), "a/f": "x", "b/first": "1", "noise": NOISE})
INSTALLED = [f"archives/{sha256(ARCHIVE)}"]
GEN_CI = Path(sys.executable).with_name("gen-ci")
AS_USER = ["unshare", "--map-user=1000", "--map-group=1000"]  # permissions do not bind root


@pytest.fixture(autouse=True)
def _project(web, matrix):
    matrix({"archive": web.offer(ARCHIVE)})


def noise(installation):
    return Path(installation.variables["GEN_CI_TOOLCHAIN"], "noise").read_bytes()


def stall(web):
    web.tamper = lambda _, answer: answer._replace(cut=len(ARCHIVE) * 3 // 4, stall=True)


def wait_until_unpacking(cache):
    deadline = time.monotonic() + 60
    while not list(cache.glob("drafts/*/b/first")):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def fetch_as_user(tmp_path):
    command = [*AS_USER, GEN_CI, "fetch", "dsp"]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)


def test_a_dropped_download_goes_on_from_the_byte_reached(web, install):
    web.tamper = lambda _, answer: answer._replace(cut=200_000)
    assert noise(install()) == NOISE
    assert [seen.start for seen in web.seen] == list(range(0, len(ARCHIVE), 200_000))
    assert len(web.seen) > ATTEMPTS


def test_a_server_that_ignores_ranges(web, install):
    web.tamper = lambda *_: Answer(200, {}, ARCHIVE, cut=1_200_000 * len(web.seen))
    assert noise(install()) == NOISE


@pytest.mark.parametrize(("status", "tries"), [(503, ATTEMPTS), (429, ATTEMPTS), (404, 1)])
def test_retries_have_a_bound(web, install, cached, status, tries):
    web.tamper = lambda *_: Answer(status, {}, b"")
    with pytest.raises(SurroundingsError, match=f"cannot download {web.url}.*HTTP {status}"):
        install()
    assert (len(web.seen), cached()) == (tries, [])


def test_a_redirect_is_followed(web, install):
    moved = Answer(302, {"Location": web.offer(ARCHIVE)["url"]}, b"")
    web.tamper = lambda _, answer: moved if len(web.seen) == 1 else answer
    assert noise(install()) == NOISE


def test_a_wrong_digest_exits_3(web, matrix, gen_ci, cached):
    matrix({"archive": web.offer(ARCHIVE, sha256(b"other"))})
    result = gen_ci("fetch", "dsp")
    assert (result.returncode, result.stdout, cached()) == (3, "", [])
    assert f"its SHA-256 is\n  {sha256(ARCHIVE)}" in result.stderr


def test_a_warm_fetch_asks_nothing_and_imports_little(web, install, gen_ci):
    install()
    result = gen_ci("fetch", "dsp", env={"PYTHONPROFILEIMPORTTIME": 1})
    assert (result.returncode, len(web.seen)) == (0, 1)
    assert "gen_ci.toolchain.provide" in result.stderr
    assert not [name for name in ("boto", "isal", "urllib.request") if name in result.stderr]


@pytest.mark.parametrize("send", [os.killpg, os.kill], ids=["group", "process"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "cancel"])
def test_an_interrupt_leaves_nothing(web, start, cache, cached, send, number):
    stall(web)
    process = start("fetch", "dsp")
    wait_until_unpacking(cache)
    send(process.pid, number)
    assert process.communicate(timeout=60)[1].splitlines()[1:] == ["gen-ci: interrupted"]
    assert (process.returncode, cached()) == (130, [])


@pytest.mark.parametrize("same", [True, False], ids=["same archive", "another archive"])
def test_the_run_after_a_kill_succeeds_and_clears_up(web, matrix, start, cache, cached, same):
    stall(web)
    process = start("fetch", "dsp")
    wait_until_unpacking(cache)
    process.kill()
    process.wait()
    assert cached() == [f"drafts/{sha256(ARCHIVE)}"]

    web.tamper = lambda _, answer: answer
    content = ARCHIVE if same else ARCHIVE + b"other"
    assert fetch_as_user(matrix({"archive": web.offer(content)}).parent).returncode == 0
    assert cached() == [f"archives/{sha256(content)}"]


def test_clearing_up_spares_the_users_own_folders(install, cache):
    (cache / "drafts/novel").mkdir(parents=True)
    install()
    assert (cache / "drafts/novel").exists()


def test_two_fetches_at_once_share_one_install(web, start, cache, cached):
    stall(web)
    first = start("fetch", "dsp")
    wait_until_unpacking(cache)
    second = start("fetch", "dsp")
    assert "waiting for another gen-ci" in second.stderr.readline()
    web.released.set()
    assert first.communicate()[0] == second.communicate()[0] != ""
    assert first.returncode == 0
    assert second.returncode == 0
    assert len(web.seen) == 1
    assert cached() == INSTALLED


def test_a_full_disk_leaves_nothing_and_the_next_run_succeeds(cache, tmp_path):
    cache.mkdir()
    script = """
        mount -t tmpfs -o size=1m tmpfs "$GEN_CI_CACHE" || exit
        "$0" fetch dsp; echo "full: $?"; find "$GEN_CI_CACHE" -mindepth 2 -type d
        mount -t tmpfs -o remount,size=16m tmpfs "$GEN_CI_CACHE"
        "$0" fetch dsp >/dev/null; echo "roomy: $?"
    """
    command = ["unshare", "--mount", "sh", "-c", script, GEN_CI]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "full: 3\nroomy: 0\n", result.stderr
    assert "No space left on device" in result.stderr


def test_a_read_only_cache_serves_only_when_warm(cache, tmp_path):
    cache.mkdir(mode=0o500)
    cold = fetch_as_user(tmp_path)
    assert cold.returncode == 3
    assert f"cannot write to the cache {cache}: Permission denied" in cold.stderr

    cache.chmod(0o700)
    assert fetch_as_user(tmp_path).returncode == 0
    subprocess.run(["chmod", "-R", "a-w", tmp_path], check=True)
    assert fetch_as_user(tmp_path).returncode == 0
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)


def test_the_default_cache_is_the_users_own(install, tmp_path):
    folder = install(env={"GEN_CI_CACHE": "", "XDG_CACHE_HOME": str(tmp_path)}).public[0]
    assert folder == tmp_path / "gen-ci" / INSTALLED[0]
    assert (tmp_path / "gen-ci").stat().st_mode & 0o077 == 0


def test_a_terminal_gets_a_bar_and_a_log_gets_lines(start, gen_ci, tmp_path):
    ours, theirs = os.openpty()
    assert start("fetch", "dsp", env={"TERM": "xterm"}, stderr=theirs).wait() == 0
    assert b"\r  [#" in os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)

    lines = gen_ci("fetch", "dsp", env={"GEN_CI_CACHE": tmp_path / "other"}).stderr.splitlines()
    assert [line.split()[0] for line in lines] == ["fetching", "3.1"]
