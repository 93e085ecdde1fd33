"""The same keys, for projects that are not ExecuTorch."""

import pytest
import yaml

from rig import REPOSITORY
from rig.archives import File, sha256, tgz
from rig.http import serving


def test_a_toolchain_in_a_private_image():
    """No container engine runs here, so this reads the job; the linters check it too."""
    workflow = REPOSITORY / "tests/workflow/golden/other-toolchains.yml"
    jobs = yaml.safe_load(workflow.read_text())["jobs"]
    job = jobs["build-dsp"]
    assert job["container"]["credentials"] == {
        "username": "acme-ci",
        "password": "${{ secrets.REGISTRY_PASSWORD }}",
    }
    assert "licensed == 'true'" in job["if"]
    assert "permissions" not in job  # it needs no ID token
    assert not {"container", "environment"} & jobs["build-m3-gcc"].keys()


@pytest.fixture
def two_compilers(write_matrix, need, tmp_path):
    programs = {
        "activate": f'test "$1" = open-sesame && touch "{tmp_path}/activated"',
        "vendor-cc": f'test -e "{tmp_path}/activated" && exec {need("gcc")} -DVENDOR "$@"',
    }
    (tmp_path / "vendor/bin").mkdir(parents=True)
    for name, script in programs.items():
        (tmp_path / "vendor/bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "vendor/bin" / name).chmod(0o755)
    project = write_matrix(
        """
        repository: acme/firmware
        toolchains:
          gcc: {env: {CC: gcc}}
          vendor:
            installed: {variable: VENDOR_HOME}
            path: bin
            env: {CC: vendor-cc}
            secrets: VENDOR_CODE
            setup: activate "$VENDOR_CODE"
        cores:
          host-gcc: &host
            toolchain: gcc
            simulator: {command: [env, "{program}"]}
          host-vendor: {<<: *host, toolchain: vendor}
        stages:
          build: {cores: all, cmake: {}, artifacts: cmake-out/app}
          test:
            needs: build
            tests:
              gcc: {cores: host-gcc, program: cmake-out/app, expect: {contains: by gcc}}
              vendor: {cores: host-vendor, program: cmake-out/app, expect: {contains: by vendor}}
        """,
        "project/matrix.yaml",
    ).parent
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(app C)\nadd_executable(app app.c)\n"
    )
    (project / "app.c").write_text(
        '#include <stdio.h>\nint main(void) {\n#ifdef VENDOR\n  puts("by vendor");\n'
        '#else\n  puts("by gcc");\n#endif\n}\n'
    )
    return project


@pytest.mark.parametrize(("code", "exit_code"), [("open-sesame", 0), ("wrong", 1)])
def test_two_compilers_one_with_activation(two_compilers, gen_ci, tmp_path, code, exit_code):
    env = {"VENDOR_HOME": tmp_path / "vendor", "VENDOR_CODE": code}
    result = gen_ci("run", cwd=two_compilers, env=env)
    assert result.returncode == exit_code, result.stderr
    reports = {path.name for path in (two_compilers / "gen-ci-out/reports").iterdir()}
    assert ("test-host-gcc" in reports, "test-host-vendor" in reports) == (True, not exit_code)


FIRMWARE = """\
        .syntax unified
        .thumb
        .word 0x20001000, start + 1  @ the stack and the reset vector
start:  ldr r0, =0x4000c000          @ the data register of UART0
        adr r1, text
next:   ldrb r2, [r1], #1
        cbz r2, idle
        str r2, [r0]
        b next
idle:   b idle
        .balign 4
text:   .asciz "%s\\n"
"""


@pytest.mark.parametrize(("line", "exit_code"), [("self-test passed", 0), ("self-test failed", 1)])
def test_cortex_m_from_a_url(write_matrix, gen_ci, need, loopback_only, tmp_path, line, exit_code):
    need("qemu-system-arm")
    archive = tgz(
        {
            f"arm/bin/m3-{tool}": File(need(f"arm-none-eabi-{tool}").read_bytes(), 0o755)
            for tool in ("as", "ld")
        }
    )
    (tmp_path / "start.s").write_text(FIRMWARE % line)
    with serving(lambda request: request.answer(200, archive)) as url:
        write_matrix(f"""
            toolchains:
              arm:
                archive: {{url: "{url}/arm.tar.gz", sha256: {sha256(archive)}}}
                path: arm/bin
            cores:
              m3:
                toolchain: arm
                memory: {{flash: {{origin: 0, size: 256KiB}}}}
                simulator:
                  command: [qemu-system-arm, -M, lm3s6965evb, -nic, none, -display, none,
                            -serial, "file:{{uart}}", -kernel, "{{program}}"]
                  exits: false
            stages:
              build:
                cores: m3
                run: m3-as -mcpu=cortex-m3 start.s -o start.o && m3-ld -Ttext=0 -e 0 start.o -o app
                artifacts: app
              test:
                needs: build
                tests:
                  boot: {{program: app, expect: {{contains: passed, excludes: failed}}}}
        """)
        result = gen_ci("run")
    assert result.returncode == exit_code, result.stderr
    report = next((tmp_path / "gen-ci-out/reports/test-m3").glob("*.xml")).read_text()
    assert ("<failure" in report) == bool(exit_code)
