"""Follows docs/tutorial.md. Its `shell` blocks need a network, AWS or GitHub, and are left out."""

import os
import re
import subprocess

from rig import INSTALLED, REPOSITORY, oidc, store
from rig.archives import File, tgz
from rig.git import git

LICENSE = "FEATURE vendor-cc vendor 1.0 permanent uncounted SIGN=0123456789ABCDEF"
COMPILER = '#!/bin/sh\ngrep -q vendor-cc "$LM_LICENSE_FILE" && exec arm-none-eabi-gcc "$@"\n'


def apply(diff, project):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    files = project / "matrix.yaml", project / "src/crc32.c"
    [file] = [file for file in files if file.read_text().count(old) == 1]
    file.write_text(file.read_text().replace(old, new))


def follow(text, project, env):
    output = ""
    for language, block in re.findall(r"(?ms)^```(sh|diff|text)\n(.*?)^```", text):
        if language == "diff":
            apply(block, project)
        elif language == "text":
            for row in block.splitlines():
                assert re.search(f"(?m)^{' +'.join(row.split())}", output), output
        else:
            command = ["bash", "-ec", f"exec 2>&1\n{block}"]
            result = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
            output = result.stdout
            assert result.returncode == ("# exits 1" in block), block + output
            assert not result.returncode or "over the limit of 1%" in output, output
            assert LICENSE not in output
            env |= re.findall(r"(\w+)=(\S+)", "".join(re.findall("(?m)^export .*", block)))


def test_the_tutorial(need, loopback_only, tmp_path):
    for part in ("arm-none-eabi-gcc", "qemu-system-arm", "ccache", store.WEED):
        need(part)
    home, project = tmp_path / "home", tmp_path / "firmware"
    (home / "Downloads").mkdir(parents=True)
    (home / "Downloads/license.dat").write_text(LICENSE)
    archive = tgz({"vendor-cc/bin/vendor-cc": File(COMPILER, 0o755)})
    (home / "Downloads/vendor-cc.tgz").write_bytes(archive)
    (home / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.org\n")
    git(tmp_path, "init", "--quiet", "--bare", "pushed.git")
    git(tmp_path, "clone", "--quiet", "pushed.git", project)
    env = os.environ | {"HOME": str(home), "UNITY_DIR": str(need(INSTALLED / "unity"))}
    env.pop("GIT_CONFIG_GLOBAL", None)
    env["GEN_CI_CACHE"] = str(tmp_path / "cache")
    env["PATH"] = f"{need('gen-ci').parent}:{env['PATH']}"

    before, after = (REPOSITORY / "docs/tutorial.md").read_text().split("Next, set up the store.")
    follow(before, project, env)
    account = store.account(project / "matrix.yaml", "acme-toolchains")
    with oidc.issuer() as issuer, store.running(tmp_path / "store", issuer, [account]) as server:
        follow(after, project, env | server.owner)
    workflow = git(tmp_path / "pushed.git", "show", "HEAD:.github/workflows/firmware.yml")
    assert "test-m4-vendor:" in workflow
