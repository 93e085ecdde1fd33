"""SeaweedFS as S3 and STS, with roles whose policies are those that `gen-ci store policy` prints.

    home = store.account(matrix_file, "home-bucket")
    fork = store.account(matrix_file, "fork-bucket", repository="Someone/fw")
    with oidc.issuer() as issuer, store.running(folder, issuer, [home, fork]) as server:
        gen_ci("store", "publish", archive, env=server.owner | home.variables)
        gen_ci("fetch", core, env=server.endpoint | home.variables | issuer.job(subject) | ...)

Run it through scripts/isolated.
"""

import base64
import json
import os
import random
import secrets
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from gen_ci.pipeline.project import load
from gen_ci.store.policy import AUDIENCE, ISSUER
from rig import INSTALLED

WEED = INSTALLED / "bin/weed"
REGION = "us-east-1"
_PORTS = [
    f"{part}.port{grpc}" for part in ("master", "volume", "filer", "s3") for grpc in ("", ".grpc")
]


class Account(NamedTuple):
    bucket: str
    role: str
    variables: dict[str, str]  # the three CI variables, under the matrix's names
    trust: dict
    read: dict


def account(matrix_file, bucket, repository=None):
    """A bucket, and a role for the matrix's home repository or for `repository`."""
    names = load(Path(matrix_file)).matrix.store.variables
    role = f"arn:aws:iam::000000000000:role/{bucket}-reader"
    variables = {names.role: role, names.region: REGION, names.bucket: bucket}
    command = [Path(sys.executable).with_name("gen-ci"), "-f", matrix_file, "store", "policy"]
    command += ["--format=json", *(["--repository", repository] if repository else [])]
    printed = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert printed.returncode == 0, printed.stderr
    return Account(bucket, role, variables, **json.loads(printed.stdout))


class Server:
    def __init__(self, url):
        self.url = url
        self.endpoint = {"AWS_ENDPOINT_URL": url}  # all that a job needs to find it
        key, secret = "owner", secrets.token_hex(16)
        self.owner = self.endpoint | {"AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": secret}
        self.s3 = boto3.Session(key, secret, region_name=REGION).client(
            "s3", endpoint_url=url, config=Config(retries={"total_max_attempts": 1})
        )


@contextmanager
def running(folder, issuer, accounts):
    """A server that keeps its data in `folder`, trusts `issuer`, and has each account's bucket."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        ports = {name: _reserve_port(stack) for name in _PORTS}
        server = Server(f"http://127.0.0.1:{ports['s3.port']}")
        (folder / "s3.json").write_text(json.dumps(_identities(server)))
        (folder / "iam.json").write_text(json.dumps(_iam(issuer, accounts)))
        command = [WEED, "server", "-s3", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
        command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-volume.max=200"]
        command += ["-master.volumeSizeLimitMB=4096", "-s3.config=s3.json"]
        command += ["-s3.iam.config=iam.json", *(f"-{name}={n}" for name, n in ports.items())]
        log = stack.enter_context((folder / "weed.log").open("wb"))
        weed = stack.enter_context(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log))
        stack.callback(weed.kill)
        for each in accounts:
            _create_bucket(server, each.bucket, weed, folder / "weed.log")
        yield server


def _reserve_port(stack):
    """A free port below those that the kernel hands out, and that no other rig takes meanwhile."""
    while True:
        port = random.SystemRandom().randrange(20000, 30000)
        with suppress(OSError), socket.socket() as probe:
            stack.enter_context(socket.socket(socket.AF_UNIX)).bind(f"\0gen-ci-rig-{port}")
            probe.bind(("127.0.0.1", port))
            return port


def _create_bucket(server, bucket, weed, log):
    deadline = time.monotonic() + 90
    while weed.poll() is None and time.monotonic() < deadline:
        with suppress(BotoCoreError, ClientError):
            with suppress(server.s3.exceptions.BucketAlreadyOwnedByYou):
                server.s3.create_bucket(Bucket=bucket)
            for _ in range(2):  # after its first write, a new server holds others back for 15 s
                server.s3.put_object(Bucket=bucket, Key="ready", Body=b"its volumes are up")
            server.s3.delete_object(Bucket=bucket, Key="ready")
            return
        time.sleep(0.1)
    raise RuntimeError(f"SeaweedFS did not start:\n{log.read_text()[-3000:]}")


def _identities(server):
    keys = {"accessKey": "owner", "secretKey": server.owner["AWS_SECRET_ACCESS_KEY"]}
    actions = ["Admin", "Read", "Write", "List", "Tagging"]
    return {"identities": [{"name": "owner", "credentials": [keys], "actions": actions}]}


def _iam(issuer, accounts):
    provider = {"issuer": issuer.url, "clientId": AUDIENCE, "jwksUri": f"{issuer.url}/jwks"}
    return {
        "sts": {
            "tokenDuration": "1h",
            "maxSessionLength": "12h",
            "issuer": "rig",
            "signingKey": base64.b64encode(secrets.token_bytes(32)).decode(),
        },
        "providers": [{"name": "github", "type": "oidc", "enabled": True, "config": provider}],
        "policy": {"defaultEffect": "Deny", "storeType": "memory"},
        "policies": [{"name": each.bucket, "document": each.read} for each in accounts],
        "roles": [
            {
                "roleName": each.role.rpartition("/")[2],
                "roleArn": each.role,
                "trustPolicy": _in_seaweed_terms(each.trust),
                "attachedPolicies": [each.bucket],
            }
            for each in accounts
        ],
    }


def _in_seaweed_terms(trust):
    """It knows a provider by name, not by ARN, and its condition keys start with `oidc:`."""
    text = json.dumps(trust).replace(f"arn:aws:iam::000000000000:oidc-provider/{ISSUER}", "github")
    return json.loads(text.replace(f'"{ISSUER}:', '"oidc:'))
