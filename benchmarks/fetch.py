"""`gen-ci fetch`, as a job runs it, against SeaweedFS on loopback."""

import os
import shlex
import shutil
import subprocess
import tarfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import GEN_CI, PEERS, Command, Row, race

from rig import INSTALLED, oidc, store, vendor

SIZES = {"small": 10**8, "large": 2 * 10**9}  # at least so many bytes, unpacked
MATRIX = """\
name: Fetch
tool: ./gen-ci
repository: Acme/fw
store: {{variables: {{role: ROLE, region: REGION, bucket: BUCKET}}}}
toolchains:
  small: {{archive: {{key: small.tgz}}}}
  large: {{archive: {{key: large.tgz}}}}
  pinned: {{archive: {{key: large.tgz, sha256: "{digest}"}}}}
cores: {{small: {{toolchain: small}}, large: {{toolchain: large}}, pinned: {{toolchain: pinned}}}}
stages: {{build: {{cores: all, run: make}}}}
"""


def archive(name: str, scratch: Path) -> Path:
    """Copies of a real cross-compiler, simulator and headers. Slow to make, so it is kept."""
    packed = INSTALLED / "benchmarks" / f"{name}.tgz"
    if not packed.exists():
        tree, plain = scratch / f"{name}-tree", scratch / f"{name}-draft.tar"
        tree.mkdir()
        subprocess.run(["tar", "-xf", vendor.TOOLS_ARCHIVE], cwd=tree, check=True)
        shutil.copytree("/usr/include/c++", tree / "include")
        with tarfile.open(plain, "w") as tar:
            while tar.offset < SIZES[name]:
                tar.add(tree, f"copy-{tar.offset}")
        subprocess.run(["gzip", plain], check=True)
        packed.parent.mkdir(exist_ok=True)
        shutil.move(f"{plain}.gz", packed)
    return packed


def rows(scratch: Path, runs: int = 5) -> Iterator[Row]:
    archives = {name: archive(name, scratch) for name in SIZES}
    digest = subprocess.check_output(["sha256sum", archives["large"]], text=True)[:64]
    (scratch / "matrix.yaml").write_text(MATRIX.format(digest=digest))
    home = store.account(scratch / "matrix.yaml", "toolchains")
    out = scratch / "out"

    def empty() -> None:
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        os.sync()  # or one rival pays for writing back the other's files

    with oidc.issuer() as issuer, store.running(scratch / "store", issuer, [home]) as server:
        owner = server.owner | home.variables | {"AWS_DEFAULT_REGION": store.REGION}
        job = server.endpoint | home.variables | issuer.job("repo:Acme/fw:environment:licensed")
        job |= {"GITHUB_ACTIONS": "true", "GEN_CI_CACHE": str(out)}
        for words in (["store", "publish", *archives.values()], []):
            subprocess.run(
                [GEN_CI, *words],
                cwd=scratch,
                env=os.environ | owner,
                check=True,
                capture_output=True,
            )

        for name, packed in archives.items():
            plain = scratch / f"{name}.tar"
            with plain.open("wb") as stream:
                subprocess.run(["gzip", "-dc", packed], stdout=stream, check=True)
            by_hand = (
                f"{shlex.quote(str(PEERS / 'aws'))} s3 cp s3://{home.bucket}/{name}.tgz ."
                f" --only-show-errors; gzip -dc {name}.tgz | tar xf -"
            )
            ours, script, tar = race(
                Command([GEN_CI, "fetch", name], scratch, job, empty),
                Command(by_hand, out, owner, empty),
                Command(["tar", "xf", plain], out, prepare=empty),
                runs=runs,
            )
            sizes = (f"{file.stat().st_size / 1e6:.0f} MB" for file in (packed, plain))
            work = "cold fetch, {} to {}".format(*sizes)
            yield Row(work, ours, "aws s3 cp, gzip -dc | tar", script)
            yield Row(work, ours, "tar xf of the plain .tar", tar)

        pinned, recorded, check = race(  # the round that warms up fills the cache
            Command([GEN_CI, "fetch", "pinned"], scratch, job),
            Command([GEN_CI, "fetch", "large"], scratch, job),
            Command([GEN_CI, "--check"], scratch),
        )
        yield Row("warm fetch, digest in the matrix", pinned, "gen-ci --check", check)
        yield Row("warm fetch, digest in the store", recorded, "gen-ci --check", check)

        checking = Command([GEN_CI, "store", "check"], scratch, job)
        yield Row("store check", *race(checking, runs=3))
        for name, packed in archives.items():
            remove = partial(server.s3.delete_object, Bucket=home.bucket, Key=packed.name)
            publish = Command([GEN_CI, "store", "publish", packed], scratch, owner, remove)
            [timing] = race(publish, runs=1, warm_up=False)
            yield Row(f"store publish, {name}: {packed.stat().st_size / 1e6:.0f} MB", timing)
