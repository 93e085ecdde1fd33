"""`gen-ci store policy`, `publish` and `check`."""

import json
import os
import random
import re
import signal
import subprocess

import pytest

from rig import REPOSITORY
from rig.archives import sha256, tgz, zip_bytes

TOOLS, CORE = tgz({"cc": "compiler"}), tgz({"params": "core"})
SDK = zip_bytes({"board.h": "for a disabled core"})
VARIABLES = {"ROLE": "arn:aws-cn:iam::123:role/ci/reader", "REGION": "cn-north-1", "BUCKET": "kit"}
# Records each call, and answers as a new account and repository would.
FAKE_CLIENT = """\
#!/bin/sh
printf '%s\\0' "${0##*/}" "$@" END >>calls
case "$*" in
*"--query Arn"*) echo "arn:$HOME_PARTITION:iam::777:user/me" ;;
*get-caller-identity*) echo 777 ;;
*.owner.id) echo 12 ;;
*.id) echo 345 ;;
"iam get-"* | "api --silent repos"*) exit 1 ;;
esac
"""


@pytest.fixture(autouse=True)
def _project(matrix):
    later = {"disabled": "not yet", "archives": {"SDK": {"key": "boards/sdk é+1.zip"}}}
    matrix({"archive": {"key": "tools.tgz"}}, {"later": later}, archives={"C": {"key": "core.tgz"}})


def marks(result):
    """Each subject of the report with its mark, such as `ok`. The mark has a column of its own."""
    lines = (line for line in result.stdout.splitlines() if not line.startswith(" "))
    return {line[11:].partition(":")[0]: line[:9].strip() for line in lines}


def test_the_policies_grant_the_least(gen_ci):
    result = gen_ci("store", "policy", "--format=json", "--repository=A@1/b@2", env=VARIABLES)
    policies, issuer = json.loads(result.stdout), "token.actions.githubusercontent.com"
    subjects = ["repo:A/b:environment:licensed", "repo:A@1/b@2:environment:licensed"]
    assert policies["trust"]["Statement"] == [
        {
            "Effect": "Allow",
            "Principal": {"Federated": f"arn:aws-cn:iam::123:oidc-provider/{issuer}"},
            "Action": "sts:AssumeRoleWithWebIdentity",
            "Condition": {
                "StringEquals": {f"{issuer}:aud": "sts.amazonaws.com.cn", f"{issuer}:sub": subjects}
            },
        }
    ]
    objects = ["arn:aws-cn:s3:::kit/core.tgz", "arn:aws-cn:s3:::kit/tools.tgz"]
    only_for_the_bucket = {
        "kms:ViaService": "s3.*.amazonaws.com",
        "kms:EncryptionContext:aws:s3:arn": ["arn:aws-cn:s3:::kit", "arn:aws-cn:s3:::kit/*"],
    }
    assert policies["read"]["Statement"] == [
        {"Effect": "Allow", "Action": "s3:GetObject", "Resource": objects},
        {
            "Effect": "Allow",
            "Action": "kms:Decrypt",
            "Resource": "*",
            "Condition": {"StringLike": only_for_the_bucket},
        },
    ]
    assert result.stderr == ""


def test_json_says_what_is_left_to_fill_in(gen_ci):
    result = gen_ci("store", "policy", "--format=json")
    assert "fill in ${BUCKET}, ${ACCOUNT}, ${OWNER_ID}, ${REPOSITORY_ID}" in result.stderr


@pytest.mark.parametrize(
    ("region", "partition"), [("cn-north-1", "aws-cn"), ("us-gov-west-1", "aws-us-gov")]
)
def test_the_region_gives_the_partition(gen_ci, region, partition):
    policies = gen_ci("store", "policy", "--format=json", env={"REGION": region}).stdout
    assert set(re.findall(r"arn:([^:]+):", policies)) == {partition}


@pytest.mark.parametrize(("partition", "suffix"), [("aws", ""), ("aws-cn", ".cn")])
def test_the_printed_steps_run_and_keep_text_as_text(
    gen_ci, matrix, tmp_path, need, partition, suffix
):
    file = matrix({"archive": {"key": "it's `id`.tgz"}})
    file.write_text(file.read_text().replace("store:", 'store:\n  environment: "a: $(b)\'"'))
    script = gen_ci("store", "policy", "--repository", "Me/fw").stdout
    for name in ("aws", "gh"):
        (tmp_path / name).write_text(FAKE_CLIENT)
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.defpath}", "BUCKET": "kit", "REGION": "eu-west-1"}
    environment["HOME_PARTITION"] = partition
    subprocess.run([need("sh"), "-c", script], cwd=tmp_path, env=environment, check=True)

    calls = [call.split("\0")[:-1] for call in (tmp_path / "calls").read_text().split("END\0")]
    last = {" ".join(call[:-1]): call[-1] for call in calls if call}
    role = "--role-name gen-ci-Me-fw"
    trust = json.loads(last[f"aws iam create-role {role} --assume-role-policy-document"])
    audience, subjects = trust["Statement"][0]["Condition"]["StringEquals"].values()
    assert audience == f"sts.amazonaws.com{suffix}"
    assert (
        last["aws s3api put-bucket-versioning --bucket kit --versioning-configuration"]
        == "Status=Enabled"
    )
    assert subjects == [
        "repo:Me/fw:environment:a%3A $(b)'",
        "repo:Me@12/fw@345:environment:a%3A $(b)'",
    ]
    read = last[f"aws iam put-role-policy {role} --policy-name gen-ci --policy-document"]
    assert json.loads(read)["Statement"][0]["Resource"] == [
        f"arn:{partition}:s3:::kit/it's `id`.tgz"
    ]
    assert last["gh api --silent --method PUT"] == "repos/Me/fw/environments/a%3A%20%24%28b%29%27"
    assert [last[f"gh variable set {name} --repo Me/fw --body"] for name in VARIABLES] == [
        f"arn:{partition}:iam::777:role/gen-ci-Me-fw",
        "eu-west-1",
        "kit",
    ]


def test_the_shell_scripts_are_clean(gen_ci, need):
    script = gen_ci("store", "policy", cwd=REPOSITORY).stdout
    subprocess.run([need("shellcheck"), "--shell=sh", "-"], input=script, text=True, check=True)
    files = ["scripts/setup-xtensa-tools.sh", *REPOSITORY.glob("tests/rig/front_ends/*")]
    subprocess.run([need("shellcheck"), "-x", *files], cwd=REPOSITORY, check=True)


def test_bad_usage(gen_ci, write_matrix):
    result = gen_ci("store", "policy", "--repository", "https://github.com/Me/fw")
    assert result.returncode == 2
    assert "expected OWNER/NAME" in result.stderr
    write_matrix("stages: {build: {run: make}}")
    result = gen_ci("store", "check")
    assert (result.returncode, result.stderr) == (2, "gen-ci: matrix.yaml has no `store`\n")


def test_from_an_empty_bucket_to_a_fetch(cloud, gen_ci, tmp_path):
    large = TOOLS + random.Random(0).randbytes(9 << 20)  # it goes up in parts
    files = {"tools.tgz": large, "core.tgz": CORE, "sdk é+1.zip": SDK}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert gen_ci("store", "publish", *files, env=cloud.owner()).returncode == 0

    # Objects in users' stores carry the digest in just this form.
    stored = cloud.s3.head_object(Bucket="home", Key="boards/sdk é+1.zip")
    assert stored["Metadata"] == {"sha256": sha256(SDK)}
    check = gen_ci("store", "check", env=cloud.job())
    assert marks(check) == dict.fromkeys(["variables", "role", "tools.tgz", "core.tgz"], "ok")
    assert check.returncode == gen_ci("fetch", "dsp", env=cloud.job()).returncode == 0


def test_publish_records_digests_and_keeps_the_rest(cloud, gen_ci):
    labels = {"ContentType": "application/gzip", "Metadata": {"owner": "dsp"}, "Tagging": "a=b"}
    cloud.s3.put_object(Bucket="home", Key="core.tgz", Body=CORE, **labels)
    result = gen_ci("store", "publish", env=cloud.owner())
    assert (result.returncode, marks(result)) == (3, {"tools.tgz": "FAILED", "core.tgz": "ok"})

    stored = cloud.s3.get_object(Bucket="home", Key="core.tgz")
    assert stored["Metadata"] == {"owner": "dsp", "sha256": sha256(CORE)}
    assert (stored["Body"].read(), stored["ContentType"]) == (CORE, "application/gzip")


def test_publish_never_blesses_an_object_that_differs_from_its_digest(cloud, gen_ci, matrix):
    cloud.put("core.tgz", b"damaged", sha256(CORE))
    cloud.s3.put_object(Bucket="home", Key="tools.tgz", Body=b"not the pinned one")
    pinned = {"key": "tools.tgz", "sha256": sha256(TOOLS)}
    matrix({"archive": pinned}, archives={"C": {"key": "core.tgz"}})
    assert marks(gen_ci("store", "publish", env=cloud.owner()))["tools.tgz"] == "FAILED"
    recorded = [cloud.s3.head_object(Bucket="home", Key=key)["Metadata"] for key in cloud.KEYS[:2]]
    assert recorded == [{}, {"sha256": sha256(CORE)}]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("tool.tgz", "did you mean 'tools.tgz'"),
        ("tools.tgz", "but the matrix pins"),
        ("gone/core.tgz", "no such file"),
    ],
)
def test_publish_checks_every_file_before_it_sends_any(
    cloud, gen_ci, matrix, tmp_path, name, message
):
    pinned = {"key": "tools.tgz", "sha256": sha256(TOOLS)}
    matrix({"archive": pinned}, archives={"C": {"key": "core.tgz"}})
    for each in ("core.tgz", "tool.tgz", "tools.tgz"):
        (tmp_path / each).write_bytes(CORE)
    result = gen_ci("store", "publish", "core.tgz", name, env=cloud.owner())
    assert result.returncode == 2
    assert message in result.stderr
    assert cloud.s3.list_objects_v2(Bucket="home", Prefix="core")["KeyCount"] == 0


def test_publish_tells_keys_of_one_name_apart_by_their_folders(cloud, gen_ci, matrix, tmp_path):
    matrix({}, archives={"A": {"key": "a/sdk.tgz"}, "B": {"key": "b/sdk.tgz"}})
    (tmp_path / "b").mkdir()
    for name in ("sdk.tgz", "b/sdk.tgz"):
        (tmp_path / name).write_bytes(CORE)
    assert gen_ci("store", "publish", "sdk.tgz", env=cloud.owner()).returncode == 2
    assert marks(gen_ci("store", "publish", "b/sdk.tgz", env=cloud.owner())) == {"b/sdk.tgz": "ok"}


def test_publish_with_wrong_keys(cloud, gen_ci, tmp_path):
    (tmp_path / "core.tgz").write_bytes(CORE)
    wrong = cloud.owner() | {"AWS_SECRET_ACCESS_KEY": "wrong"}
    result = gen_ci("store", "publish", "core.tgz", env=wrong)
    assert result.returncode == 3
    assert "cannot read s3://home/core.tgz: SignatureDoesNotMatch" in result.stderr


def test_check_names_all_that_is_wrong(cloud, gen_ci, matrix):
    matrix({}, archives={f"A{n}": {"key": key} for n, key in enumerate(cloud.KEYS)})
    cloud.put("tools.tgz", CORE, sha256(TOOLS))
    cloud.s3.put_object(Bucket="home", Key="core.tgz", Body=CORE)
    result = gen_ci("store", "check", env=cloud.owner() | {"ROLE": ""})
    assert result.returncode == 3
    assert marks(result) == {"role": "not tried"} | dict.fromkeys(
        ["variables", *cloud.KEYS], "FAILED"
    )
    for cause in ("ROLE is not set", "is damaged", "no recorded digest", "no such object"):
        assert cause in result.stdout


def test_check_in_a_job_prints_the_refused_subject(cloud, gen_ci):
    result = gen_ci("store", "check", env=cloud.job("repo:Me/fw:environment:licensed"))
    assert (result.returncode, marks(result)) == (3, {"variables": "ok"})
    assert "\n  repo:Me/fw:environment:licensed " in result.stderr


@pytest.mark.parametrize("action", [["check"], ["publish"], ["publish", "core.tgz"]], ids=" ".join)
def test_ctrl_c(cloud, proxy, start, tmp_path, action):
    (tmp_path / "core.tgz").write_bytes(CORE)
    cloud.s3.put_object(Bucket="home", Key="tools.tgz", Body=TOOLS)
    proxy.tamper = lambda _, answer: answer._replace(body=answer.body + b" ", cut=0, stall=True)
    process = start("store", *action, env=cloud.owner() | {"AWS_ENDPOINT_URL": proxy.url})
    assert proxy.stalled.wait(60)
    os.killpg(process.pid, signal.SIGINT)
    proxy.released.set()  # boto3 lets the parts in flight end, then abandons the upload
    assert process.communicate(timeout=60)[1].endswith("gen-ci: interrupted\n")
    assert process.returncode == 130
