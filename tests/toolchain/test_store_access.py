"""Who gets into the store, and what a download from it survives."""

import json
import random
import signal
import time
from pathlib import Path
from urllib.parse import parse_qs
from xml.etree import ElementTree

import boto3
import pytest
from botocore.exceptions import ClientError

from gen_ci.archives import download
from gen_ci.archives.retry import ATTEMPTS
from gen_ci.errors import InputError, SurroundingsError
from rig import vendor
from rig.archives import sha256, tgz, zip_bytes
from rig.faults import s3_error, sts_error

NOISE = random.Random(0).randbytes(1 << 20)
ARCHIVE = tgz({"noise": NOISE})
PART = 100_000


@pytest.fixture(autouse=True)
def _project(cloud, matrix, monkeypatch):
    monkeypatch.setattr(download, "PART", PART)
    matrix({"archive": cloud.put("tools.tgz", ARCHIVE)})


def noise(installation):
    return Path(installation.variables["GEN_CI_TOOLCHAIN"], "noise").read_bytes()


def record_sessions(proxy):
    """Gives the list to which the credentials of each session are added."""
    sessions = []

    def record(seen, answer):
        if seen.method == "POST":
            fields = ElementTree.fromstring(answer.body).find(".//{*}Credentials")
            sessions.append({each.tag.partition("}")[2]: each.text for each in fields})
        return answer

    proxy.tamper = record
    return sessions


@pytest.mark.parametrize("repository", ["Acme/fw", "Acme@12/fw@345"])
def test_the_printed_policy_admits_both_forms_of_the_subject(cloud, install, repository):
    assert noise(install(env=cloud.job(f"repo:{repository}:environment:licensed"))) == NOISE


@pytest.mark.parametrize(
    "subject",
    [
        "repo:Someone/fw:environment:licensed",
        "repo:Acme/fw2:environment:licensed",
        "repo:Acme@99/fw@345:environment:licensed",
        "repo:Acme/fw:environment:staging",
        "repo:Acme/fw:pull_request",
    ],
)
def test_it_refuses_any_other_subject_and_says_which_came(cloud, install, cached, subject):
    with pytest.raises(SurroundingsError, match=f"role in ROLE: .* subject\n  {subject} "):
        install(env=cloud.job(subject))
    assert cached() == []


def test_it_refuses_another_audience(cloud, install):
    with pytest.raises(SurroundingsError, match="cannot assume the role in ROLE"):
        install(env=cloud.job(audience="https://github.com/Acme"))


def test_a_fork_swaps_only_variables_and_gets_its_own_object(cloud, install):
    cloud.put("tools.tgz", tgz({"noise": "the fork's"}), account=cloud.fork)
    subject = "repo:Someone/fw:environment:licensed"
    assert noise(install(env=cloud.job())) == NOISE
    assert noise(install(env=cloud.job(subject, cloud.fork))) == b"the fork's"
    with pytest.raises(SurroundingsError, match="the role in ROLE may not read it"):
        install(env=cloud.job(subject, cloud.fork) | {"BUCKET": cloud.home.bucket})


def test_the_session_is_short_and_reads_only_this_cores_objects(cloud, proxy, install):
    cloud.put("core.tgz", b"another core's")
    sessions = record_sessions(proxy)
    install(env=cloud.job(via=proxy))
    asked = parse_qs(proxy.seen[0].body.decode())
    assert asked["DurationSeconds"] == ["900"]
    read, decrypt = json.loads(asked["Policy"][0])["Statement"]
    assert (read["Action"], read["Resource"]) == ("s3:GetObject", ["arn:aws:s3:::home/tools.tgz"])
    through_s3 = {"StringLike": {"kms:ViaService": "s3.*.amazonaws.com"}}
    assert (decrypt["Action"], decrypt["Condition"]) == ("kms:Decrypt", through_s3)

    (granted,) = sessions
    keys = (granted[name] for name in ("AccessKeyId", "SecretAccessKey", "SessionToken"))
    s3 = boto3.Session(*keys, region_name="us-east-1").client("s3", endpoint_url=cloud.server.url)
    assert s3.get_object(Bucket="home", Key="tools.tgz")["Body"].read() == ARCHIVE
    with pytest.raises(ClientError, match="AccessDenied"):
        s3.get_object(Bucket="home", Key="core.tgz")


def test_no_credential_reaches_a_file_a_log_or_a_child(cloud, proxy, matrix, gen_ci, tmp_path):
    (tmp_path / "hook").write_text(f"env >>'{tmp_path}/child'")  # the compiler's bash reads it
    config = {"name": vendor.CORE_NAME, "archive": cloud.put("core.tgz", vendor.core_archive())}
    tools = cloud.put("tools.tgz", vendor.small_tools_archive())
    matrix({"kind": "xtensa", "archive": tools}, config=config)
    sessions, job = record_sessions(proxy), cloud.job(via=proxy)
    files = {name: tmp_path / name for name in ("GITHUB_ENV", "GITHUB_PATH")}
    spying = {"BASH_ENV": tmp_path / "hook", "HOME": tmp_path}
    result = gen_ci("fetch", "dsp", env=job | files | spying)

    assert result.returncode == 0, result.stderr
    assert "XTENSA_CORE=" in (tmp_path / "child").read_text()
    written = [each.read_text() for each in tmp_path.rglob("*") if each.is_file()]
    secrets = [job["ACTIONS_ID_TOKEN_REQUEST_TOKEN"], cloud.issuer.tokens[-1]]
    secrets += [sessions[0][name] for name in ("AccessKeyId", "SecretAccessKey", "SessionToken")]
    everything = "".join([result.stdout, result.stderr, *written])
    assert [secret for secret in secrets if secret in everything] == []


def test_a_job_without_a_token_never_uses_the_machines_identity(cloud, proxy, install):
    machine = cloud.owner() | {"AWS_ENDPOINT_URL": proxy.url}
    with pytest.raises(SurroundingsError, match=r"no ID token.*`id-token: write`"):
        install(env=machine | {"GITHUB_ACTIONS": "true"})
    assert proxy.seen == []


def test_a_job_names_every_missing_variable(cloud, install):
    with pytest.raises(SurroundingsError, match=r"ROLE is not set.*\n  BUCKET must hold"):
        install(env=cloud.job() | {"ROLE": "", "BUCKET": "s3://home"})


def test_a_laptop_uses_its_profile_and_needs_only_the_bucket(cloud, install, tmp_path):
    lines = (f"{name.lower()} = {value}" for name, value in cloud.server.owner.items())
    config = tmp_path / "config"
    config.write_text("\n".join(["[profile me]", *lines]).replace("aws_endpoint", "endpoint"))
    laptop = {"BUCKET": "home", "AWS_CONFIG_FILE": str(config), "AWS_PROFILE": "me"}
    assert noise(install(env=laptop)) == NOISE
    with pytest.raises(SurroundingsError, match=r"profile \(you\) could not be found"):
        install(env=laptop | {"AWS_PROFILE": "you"})
    with pytest.raises(SurroundingsError, match="no AWS credentials"):
        install(env={"BUCKET": "home"} | cloud.server.endpoint)


def test_a_session_that_ends_mid_download_is_renewed(cloud, proxy, install):
    def outlast_the_session(seen, answer):
        if seen.is_download and seen.start == 0:
            time.sleep(4)
        return answer

    proxy.tamper = outlast_the_session
    assert noise(install(env=cloud.job(via=proxy, lifetime=3))) == NOISE
    assert [seen.method for seen in proxy.seen].count("POST") >= 2


@pytest.mark.parametrize(
    ("status", "code"),
    [
        (400, "IDPCommunicationError"),
        (400, "InvalidIdentityToken"),
        (400, "ExpiredTokenException"),
        (400, "Throttling"),
        (503, "ServiceUnavailable"),
    ],
)
def test_sts_is_asked_again_with_a_new_token(cloud, proxy, install, status, code):
    proxy.tamper = lambda _, answer: sts_error(status, code) if len(proxy.seen) == 1 else answer
    assert noise(install(env=cloud.job(via=proxy))) == NOISE
    first, second = (parse_qs(seen.body.decode())["WebIdentityToken"] for seen in proxy.seen[:2])
    assert first != second


@pytest.mark.parametrize(
    "fault",
    [s3_error(500, "InternalError"), s3_error(503, "SlowDown"), s3_error(400, "ExpiredToken")],
)
def test_each_range_may_fail_once(cloud, proxy, install, fault):
    def first_time(seen):
        return [each.headers.get("Range") for each in proxy.seen].count(seen.headers["Range"]) == 1

    proxy.tamper = lambda seen, answer: (
        fault if seen.method == "GET" and first_time(seen) else answer
    )
    assert noise(install(env=cloud.job(via=proxy))) == NOISE


def test_a_dropped_part_goes_on_from_the_byte_reached(cloud, proxy, install):
    proxy.tamper = lambda _, answer: answer._replace(cut=PART // 2)
    assert noise(install(env=cloud.job(via=proxy))) == NOISE
    starts = sorted(seen.start for seen in proxy.seen if seen.is_download)
    assert starts == list(range(0, len(ARCHIVE), PART // 2))


def test_a_store_that_stays_down(cloud, proxy, install, cached):
    broken = s3_error(503, "SlowDown")
    proxy.tamper = lambda seen, answer: broken if seen.start == 3 * PART else answer
    with pytest.raises(SurroundingsError, match=rf"tools.tgz: SlowDown.*tried {ATTEMPTS} times"):
        install(env=cloud.job(via=proxy))
    assert cached() == []


def test_an_object_replaced_mid_download(cloud, proxy, install, cached):
    def replace(seen, answer):
        if seen.is_download and seen.start == 0:
            cloud.put("tools.tgz", tgz({"noise": NOISE[::-1]}))
        return answer

    proxy.tamper = replace
    with pytest.raises(SurroundingsError, match="replaced during the download"):
        install(env=cloud.job(via=proxy))
    assert cached() == []


def test_ctrl_c_does_not_wait_for_a_stalled_store(cloud, proxy, start, cached):
    proxy.tamper = lambda seen, answer: answer._replace(cut=1 << 16, stall=seen.is_download)
    process = start("fetch", "dsp", env=cloud.job(via=proxy))
    assert proxy.stalled.wait(60)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[1].endswith("\ngen-ci: interrupted\n")
    assert (process.returncode, cached()) == (130, [])


@pytest.mark.parametrize("metadata", [{}, {"sha256": "../../elsewhere"}])
def test_an_object_without_a_digest_is_refused_unless_pinned(cloud, matrix, install, metadata):
    cloud.s3.put_object(Bucket="home", Key="tools.tgz", Body=ARCHIVE, Metadata=metadata)
    with pytest.raises(SurroundingsError, match=r"no recorded digest.*`gen-ci store publish`"):
        install(env=cloud.job())
    matrix({"archive": {"key": "tools.tgz", "sha256": sha256(ARCHIVE)}})
    assert noise(install(env=cloud.job())) == NOISE


def test_the_matrix_outranks_the_recorded_digest(cloud, matrix, install, cached):
    matrix({"archive": {"key": "tools.tgz", "sha256": sha256(b"other")}})
    with pytest.raises(SurroundingsError, match="damaged or was replaced"):
        install(env=cloud.job())
    assert cached() == []


def test_a_warm_fetch_downloads_nothing_but_sees_a_new_object(cloud, proxy, install):
    install(env=cloud.job())
    assert noise(install(env=cloud.job(via=proxy))) == NOISE
    assert not any(seen.is_download for seen in proxy.seen)
    cloud.put("tools.tgz", tgz({"noise": "new"}))
    assert noise(install(env=cloud.job())) == b"new"


def test_a_warm_fetch_with_a_pinned_digest_needs_no_store(cloud, matrix, install, gen_ci):
    install(env=cloud.job())
    matrix({"archive": {"key": "tools.tgz", "sha256": sha256(ARCHIVE)}})
    result = gen_ci("fetch", "dsp", env={"PYTHONPROFILEIMPORTTIME": 1})
    assert result.returncode == 0
    assert "boto" not in result.stderr


def test_a_key_with_folders_spaces_and_accents(cloud, matrix, install):
    matrix({}, archives={"SDK": cloud.put(cloud.KEYS[2], zip_bytes({"board.h": "here"}))})
    assert Path(install(env=cloud.job()).variables["SDK"], "board.h").read_text() == "here"


def test_more_keys_than_a_session_policy_holds(cloud, matrix, install):
    matrix({}, archives={f"A{n}": {"key": f"{n}{'k' * 800}.tgz"} for n in range(3)})
    with pytest.raises(InputError, match="STS takes 2048"):
        install(env=cloud.job())
