"""Nothing in the store is lost, and `check` finds what a fetch would refuse."""

import random

import jwt
import pytest

from gen_ci.errors import InputError, SurroundingsError
from gen_ci.pipeline.project import load
from gen_ci.store import check, publish, renewal, writer
from gen_ci.toolchain.layout import check_archive
from rig import faults, http
from rig.archives import sha256, tar_bytes, tgz, zip_bytes

NOISE = random.Random(0).randbytes(100_000)
MEMBERS = {"bin/vcc": "#!/bin/sh\n", "noise": NOISE}
GOOD, OTHER = tgz(MEMBERS), tgz({"bin/vcc": "#!/bin/bash\n"})
LARGE = GOOD + bytes(9 << 20)  # it goes up in parts


@pytest.fixture
def project(matrix, cloud, monkeypatch):
    for name, value in cloud.owner().items():
        monkeypatch.setenv(name, value)
    return load(matrix({"archive": {"key": "tools.tgz"}, "path": "bin"}))


@pytest.fixture
def upload(project, tmp_path, progress):
    def call(content, **options):
        (tmp_path / "tools.tgz").write_bytes(content)
        [line] = publish.upload(project, [tmp_path / "tools.tgz"], progress, **options)
        return line

    return call


@pytest.fixture
def stored(cloud):
    return lambda: cloud.s3.get_object(Bucket="home", Key="tools.tgz")["Body"].read()


@pytest.mark.parametrize(
    "content",
    [GOOD[:50_000], zip_bytes(MEMBERS)[:50_000], tar_bytes(MEMBERS)[:2048], b"<html>Log in</html>"],
    ids=["tgz", "zip", "tar cut between members", "web page"],
)
def test_only_what_unpacks_is_published(cloud, upload, stored, content):
    cloud.put("tools.tgz", GOOD)
    with pytest.raises(InputError, match=r"(?s)cannot unpack.*nothing was published"):
        upload(content, replace=True)
    assert stored() == GOOD


def test_other_content_is_replaced_only_on_request(gen_ci, upload, stored):
    assert upload(GOOD).detail.startswith("uploaded")
    assert upload(GOOD).detail.startswith("already published")
    refused = upload(OTHER)
    assert refused.is_ok is False
    assert "--replace" in refused.detail
    assert stored() == GOOD
    assert gen_ci("store", "publish", "--replace", "tools.tgz").returncode == 0
    assert stored() == OTHER


def test_a_recorded_digest_does_not_stand_for_the_bytes(cloud, upload):
    cloud.put("tools.tgz", bytes(len(GOOD)), sha256(GOOD))
    assert not upload(GOOD).is_ok


@pytest.mark.parametrize("content", [GOOD, LARGE], ids=["whole", "in parts"])
def test_an_object_that_cannot_be_seen_is_not_replaced(
    cloud, proxy, upload, stored, monkeypatch, content
):
    cloud.put("tools.tgz", OTHER)
    denied = faults.s3_error(403, "AccessDenied")
    proxy.tamper = lambda seen, answer: denied if seen.method == "GET" else answer
    monkeypatch.setenv("AWS_ENDPOINT_URL", proxy.url)
    assert "exists already" in upload(content).detail
    assert stored() == OTHER


def test_a_store_without_conditional_writes(upload, monkeypatch, loopback_only):
    written = []

    def answer(seen):
        if seen.method == "GET":
            return faults.s3_error(404, "NoSuchKey")
        if "If-None-Match" in seen.headers:
            return faults.s3_error(501, "NotImplemented")
        written.append(seen.body)
        return faults.Answer(200, {}, b"")

    with faults.web({}) as server:
        server.tamper = lambda seen, _: answer(seen)
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        assert (upload(GOOD).is_ok, written) == (True, [GOOD])


@pytest.mark.parametrize("content", [GOOD, LARGE], ids=["whole", "in parts"])
def test_another_store_gets_no_checksum_trailer(
    cloud, upload, stored, tmp_path, monkeypatch, need, content
):
    need("openssl")
    tls, certificate = http.self_signed(tmp_path)  # boto3 sends a trailer only over HTTPS
    with faults.proxy(cloud.server.url, tls) as proxy:
        monkeypatch.setenv("AWS_ENDPOINT_URL", proxy.url)
        monkeypatch.setenv("AWS_CA_BUNDLE", str(certificate))
        assert upload(content).is_ok
    assert stored() == content
    for seen in (each for each in proxy.seen if each.method == "PUT"):
        headers = {name.lower(): value for name, value in seen.headers.items()}
        assert headers["x-amz-content-sha256"] == sha256(seen.body)
        assert not [name for name in headers if "trailer" in name or "checksum" in name]


def test_a_cut_off_object_gets_no_digest(cloud, project, progress):
    cloud.s3.put_object(Bucket="home", Key="tools.tgz", Body=GOOD[:50_000])
    [line] = publish.record(project, progress)
    assert line.is_ok is False
    assert "cut off" in line.detail
    assert cloud.s3.head_object(Bucket="home", Key="tools.tgz")["Metadata"] == {}


def test_recording_a_very_large_object_keeps_its_tags(cloud, project, progress, monkeypatch):
    monkeypatch.setattr(writer, "LARGEST_SINGLE_COPY", 1 << 20)
    cloud.s3.put_object(Bucket="home", Key="tools.tgz", Body=LARGE, Tagging="team=dsp")
    assert [line.is_ok for line in publish.record(project, progress)] == [True]
    tags = cloud.s3.get_object_tagging(Bucket="home", Key="tools.tgz")["TagSet"]
    assert tags == [{"Key": "team", "Value": "dsp"}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GOOD[:50_000], "cut off"),
        (tgz({"../up": "x"}), "cannot unpack"),
        (tgz({"other/bin/vcc": "x"}), "there is no folder s3://home/tools.tgz/bin"),
    ],
    ids=["cut off", "leads outside", "another layout"],
)
def test_check_finds_what_fetch_refuses(cloud, project, install, progress, content, cause):
    cloud.put("tools.tgz", content)
    with pytest.raises(SurroundingsError):
        install()
    *_, line = check.check(project, progress, check_archive)
    assert line.is_ok is False
    assert cause in line.detail


def test_check_finds_the_archive_of_another_core(cloud, project, matrix, progress):
    config = {"name": "wanted", "archive": cloud.put("core.tgz", tgz({"RI/other/config/x": ""}))}
    file = matrix({"kind": "xtensa", "archive": cloud.put("tools.tgz", GOOD)}, config=config)
    *_, tools, core = check.check(load(file), progress, check_archive)
    assert "expected one <release>/XtensaTools in s3://home/tools.tgz" in tools.detail
    assert "expected one <release>/wanted/config in s3://home/core.tgz" in core.detail


def test_check_finds_a_core_with_too_many_keys(project, matrix, progress):
    file = matrix({}, archives={f"A{n}": {"key": f"{n}{'k/' * 400}.tgz"} for n in range(3)})
    *_, line = check.check(load(file), progress, check_archive)
    assert line.subject == "dsp"
    assert line.is_ok is False
    assert "STS takes 2048" in line.detail


def test_a_refusal_by_kms_is_named(cloud, project, proxy, install):
    message = b"not authorized to perform: kms:Decrypt"
    denied = faults.s3_error(403, "AccessDenied")
    denied = denied._replace(body=denied.body.replace(b">no<", b">%b<" % message))
    proxy.tamper = lambda seen, answer: denied if seen.method == "GET" else answer
    with pytest.raises(SurroundingsError, match="cannot decrypt it"):
        install(env=cloud.job(via=proxy))


def test_a_job_in_china_asks_for_its_audience(cloud, project, install):
    with pytest.raises(SurroundingsError):  # this store is not in China
        install(env=cloud.job() | {"ROLE": "arn:aws-cn:iam::000000000000:role/home-reader"})
    claims = jwt.decode(cloud.issuer.tokens[-1], options={"verify_signature": False})
    assert claims["aud"] == "sts.amazonaws.com.cn"


def test_only_a_matrix_that_needs_more_asks_to_renew_the_policy(matrix):
    def header(*keys):
        archives = {f"A{number}": {"key": key} for number, key in enumerate(keys)}
        return "\n".join(renewal.header_lines(load(matrix({}, archives=archives))))

    both = header("a.tgz", "b.tgz")
    assert 'allow the key "b.tgz": renew' in renewal.notice(header("a.tgz"), both)
    assert renewal.notice(both, header("b.tgz")) is None
