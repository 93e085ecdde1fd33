"""Archives at a URL: tokens, responses with no length, and where the files are kept."""

import base64
import random

import pytest

from gen_ci.errors import InputError, SurroundingsError
from gen_ci.pipeline.project import load
from rig import faults, http
from rig.archives import sha256, tgz

ARCHIVE = tgz({"noise": random.Random(0).randbytes(600_000)})
TOKEN = {"token": {"secret": "KIT_TOKEN"}}
WITH_TOKEN = {"KIT_TOKEN": "t0ken"}


@pytest.mark.parametrize("digest", [sha256(ARCHIVE), sha256(b"other")], ids=["right", "wrong"])
def test_a_response_with_no_length_is_whole_only_if_its_digest_fits(
    matrix, install, loopback_only, digest
):
    cuts = [0, 300_000, 300_000, len(ARCHIVE) - 1]

    def answer(request):
        request.send_response(200)
        request.end_headers()
        request.wfile.write(ARCHIVE[: cuts.pop(0) if cuts else None])

    with http.serving(answer) as url:
        matrix({"archive": {"url": f"{url}/kit", "sha256": digest}})
        if digest == sha256(ARCHIVE):
            assert (install().public[0] / "noise").stat().st_size == 600_000
        else:
            with pytest.raises(SurroundingsError, match=f"its SHA-256 is\n  {sha256(ARCHIVE)}"):
                install()


@pytest.mark.parametrize(
    ("token", "header"),
    [("t0ken", "Bearer t0ken"), ("me:pass", f"Basic {base64.b64encode(b'me:pass').decode()}")],
)
def test_a_token_follows_a_redirect_only_within_its_host(web, matrix, install, token, header):
    with faults.web({"/kit": ARCHIVE}) as other:
        moves = ["/moved", f"{other.url}/kit"]
        web.tamper = lambda *_: faults.Answer(302, {"Location": moves.pop(0)}, b"")
        file = matrix({"archive": web.offer(ARCHIVE) | TOKEN})
        installed = install(env={"KIT_TOKEN": token})
    sent = [seen.headers.get("Authorization") for seen in (*web.seen, *other.seen)]
    assert sent == [header, header, None]
    assert (len(installed.private), installed.public) == (1, [])
    [job] = load(file).jobs.values()
    assert (job.licensed, job.secrets) == (True, ["KIT_TOKEN"])


def test_a_token_is_neither_sent_in_clear_nor_quoted(web, matrix, install):
    matrix({"archive": web.offer(ARCHIVE) | TOKEN})
    with pytest.raises(SurroundingsError, match=r"must be one line of ASCII text$"):
        install(env={"KIT_TOKEN": "one\ntwo"})
    file = matrix({"archive": {"url": "http://example.invalid/a", "sha256": sha256(b""), **TOKEN}})
    with pytest.raises(InputError, match="starts with https://"):
        load(file)


@pytest.mark.parametrize(
    ("extra", "named", "place"), [(TOKEN, "", "temp"), ({}, "", "home"), (TOKEN, "mine", "mine")]
)
def test_in_a_job_private_archives_go_with_the_job(
    web, matrix, install, tmp_path, extra, named, place
):
    matrix({"archive": web.offer(ARCHIVE) | extra})
    job = {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": f"{tmp_path}/temp", **WITH_TOKEN}
    job |= {"XDG_CACHE_HOME": f"{tmp_path}/home", "GEN_CI_CACHE": named and f"{tmp_path}/{named}"}
    install(env=job)
    assert [each.relative_to(tmp_path).parts[0] for each in tmp_path.rglob("noise")] == [place]


def test_only_public_archives_are_kept_and_a_damaged_one_costs_a_download(
    web, matrix, install, tmp_path
):
    matrix({"archive": web.offer(ARCHIVE)}, archives={"SDK": web.offer(tgz({"a": ""})) | TOKEN})
    kept = tmp_path / "downloads" / sha256(ARCHIVE)

    def downloads_on(machine):
        web.seen.clear()
        install(env={"GEN_CI_CACHE": f"{tmp_path}/{machine}", **WITH_TOKEN}, downloads=kept.parent)
        return len(web.seen)

    assert (downloads_on("first"), downloads_on("second")) == (2, 1)
    kept.write_bytes(tgz({"planted": ""}))
    assert (downloads_on("third"), list(kept.parent.iterdir())) == (2, [kept])
    assert kept.read_bytes() == ARCHIVE
