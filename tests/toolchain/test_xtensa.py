"""The registry, the licence, and a shell that is ready for ExecuTorch's scripts."""

import contextlib
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gen_ci.errors import SurroundingsError
from gen_ci.toolchain.params import relocate
from rig import REPOSITORY, vendor
from rig.archives import File, tgz

NAME = vendor.CORE_NAME
SCRIPT = REPOSITORY / "scripts/setup-xtensa-tools.sh"


@pytest.fixture
def xtensa(web, matrix):
    def write(tools=None, core=None, toolchain=None, cores=None, **keys):
        source = {"kind": "xtensa", "archive": web.offer(tools or vendor.small_tools_archive())}
        config = {"name": NAME, "archive": web.offer(core or vendor.core_archive())}
        return matrix(source | (toolchain or {}), cores, config=config, **keys)

    return write


def shell(script, *arguments, program="bash"):
    command = [program, "-c", script, program, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_the_script_leaves_a_shell_that_builds_and_simulates(xtensa, need, tmp_path):
    tools = need(vendor.TOOLS_ARCHIVE).read_bytes()
    file = xtensa(tools, vendor.CORE_ARCHIVE.read_bytes(), cmake={"EXECUTORCH_NNLIB_OPT": "ON"})
    (tmp_path / "main.c").write_text(
        "#include <stdio.h>\nint main(int count, char** words) { puts(words[1]); return 7; }\n"
    )
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.28)\nproject(demo C CXX)\nadd_executable(demo main.c)\n"
    )
    result = shell(
        """
        before=$(set +o); source "$1" dsp -f "$2" || exit; [[ $(set +o) == "$before" ]] || exit
        [[ $XTENSA_TOOLCHAIN/$TOOLCHAIN_VER/XtensaTools/bin/xt-clang == $(command -v xt-clang) ]] &&
          echo "$TOOLCHAIN_VER $XTENSA_CORE $CADENCE_OPT_FLAG"
        cd "${2%/*}" && cmake -G Ninja -B out --toolchain "$3" >&2 && ninja -C out >&2
        xt-run --turbo --exit_with_target_code out/demo 'a, b'
        """,
        *(SCRIPT, file, REPOSITORY / "runner/boards/qemu-xtensa/toolchain.cmake"),
    )
    expected = f"{vendor.RELEASE} {NAME} EXECUTORCH_NNLIB_OPT\na, b\n"
    assert (result.returncode, result.stdout) == (7, expected), result.stderr


def test_the_script_reports_failure_without_ending_the_shell():
    result = shell('cd /; source "$1" hifi5; echo "still here: $?"', SCRIPT)
    assert result.stdout == "still here: 2\n"
    assert "did you mean 'hifi4'" in result.stderr
    assert "must be sourced" in shell('bash "$1" hifi4', SCRIPT).stderr


def test_the_script_prefers_the_matrix_of_the_current_folder(xtensa):
    script = 'cd "$2" && source "$1" dsp && echo "$XTENSA_CORE"'
    assert shell(script, SCRIPT, xtensa().parent).stdout == f"{NAME}\n"


def test_the_registry_holds_the_relocated_params_twice(xtensa, install):
    xtensa()
    installed = install()
    variables, path, held = installed.variables, installed.path, installed.public
    registry, core = Path(variables["XTENSA_SYSTEM"]), Path(variables["XTENSAD_LICENSE_FILE"])
    params = (registry / f"{NAME}-params").read_text()
    assert params == (registry / "default-params").read_text()
    assert "builder" not in params
    assert f"isa-dll = {core.parents[1]}/config/libisa.so\n" in params
    for each in (registry, core, Path(path[0])):
        assert any(each.is_relative_to(folder) for folder in held)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"XTENSA_CORE": "other"}, "no Xtensa core registered"),
        ({"XTENSA_SYSTEM": "{core}/config"}, "install-prefix is not"),
        ({"XTENSAD_LICENSE_FILE": "{core}/config/libisa.so"}, "Unable to get license"),
    ],
)
def test_the_stand_ins_refuse_a_wrong_registry_or_licence(xtensa, install, wrong, message):
    xtensa()
    environment = install().applied_to(os.environ)
    core = Path(environment["XTENSAD_LICENSE_FILE"]).parents[1]
    environment |= {name: value.format(core=core) for name, value in wrong.items()}
    for program in ("xt-clang", "xt-clang++", "xt-run"):
        result = subprocess.run([program], env=environment, capture_output=True, text=True)
        assert result.returncode == 1
        assert message in result.stderr


def test_cores_share_their_tools(xtensa, web, install):
    config = {"name": "other", "archive": web.offer(vendor.core_archive("other"))}
    xtensa(cores={"second": {"toolchain": "tools", "config": config}})
    first, second = install(), install("second")
    assert (first.path, len(web.seen)) == (second.path, 3)
    assert first.variables["XTENSA_SYSTEM"] != second.variables["XTENSA_SYSTEM"]


@pytest.mark.parametrize(
    ("options", "flag"),
    [
        (
            {"EXECUTORCH_NNLIB_OPT": "OFF", "EXECUTORCH_VISION_OPT:BOOL": "on"},
            "EXECUTORCH_VISION_OPT",
        ),
        ({"OTHER": "ON"}, ""),
    ],
)
def test_the_option_flag_is_the_one_that_is_on(xtensa, install, options, flag):
    xtensa(cmake=options)
    assert install().variables["CADENCE_OPT_FLAG"] == flag


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"core": vendor.core_archive(license=None)}, "license.dat does not exist"),
        ({"core": vendor.core_archive(license="expired")}, "saying:\n.*Unable to get license"),
        ({"core": vendor.core_archive("other")}, f"{NAME}/config in .* holds RI-2022.10-linux"),
        ({"tools": tgz({"gcc/bin/gcc": ""})}, "XtensaTools in .* holds gcc"),
        ({"tools": tgz({"R/XtensaTools/bin/xt-xcc": ""})}, "cannot run .*xt-clang"),
        ({"tools": tgz({"R/XtensaTools/bin/xt-clang": File("#!/bin/sh", 0o755)})}, "nothing"),
    ],
)
def test_a_toolchain_that_cannot_work_fails_at_once(xtensa, install, parts, message):
    xtensa(**parts)
    with pytest.raises(SurroundingsError, match=message):
        install()


def test_a_licence_from_a_secret(xtensa, install, tmp_path):
    xtensa(core=vendor.core_archive(license=None), toolchain={"license": {"secret": "KEY"}})
    with pytest.raises(SurroundingsError, match="KEY is not set"):
        install(env={"KEY": ""})
    installed = install(env={"KEY": vendor.LICENSE, "RUNNER_TEMP": str(tmp_path / "t")})
    variables, private = installed.variables, installed.private
    file = Path(variables["XTENSAD_LICENSE_FILE"])
    assert (file.read_text(), file.stat().st_mode & 0o777) == (vendor.LICENSE, 0o600)
    assert file.is_relative_to(tmp_path / "t")
    assert file in private
    assert "FEATURE" not in str(variables)


def test_a_licence_from_a_server(xtensa, install):
    xtensa(core=vendor.core_archive(license=None), toolchain={"license": {"server": "SERVER"}})
    variables = install(env={"SERVER": "27000@localhost"}).variables
    assert variables["XTENSAD_LICENSE_FILE"] == variables["LM_LICENSE_FILE"] == "27000@localhost"


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_installed_tools_with_the_core_registered(xtensa, matrix, install, depth):
    xtensa()
    fetched = install()
    tools = Path(fetched.path[0]).parent
    Path(fetched.variables["XTENSA_SYSTEM"]).rename(tools / "config")
    matrix({"kind": "xtensa", "installed": {"variable": "XT"}}, config={"name": NAME})
    folder = [tools, *tools.parents][depth]
    installed = install(env={"XT": str(folder), "LM_LICENSE_FILE": "27000@localhost"})
    assert installed.path == fetched.path
    assert installed.variables["XTENSA_SYSTEM"] == str(tools / "config")


def moved(params):
    return relocate(params, Path("p"), Path("/v/t é"), Path(r"/c\1"))


def test_prefixes_that_hold_each_other_or_odd_characters():
    params = b"install-prefix = /v/\r\nxtensa-tools=/v/sub\r\n  config-prefix =\t/v+|.\r\n"
    assert moved(params + b"x = [/v/a /v/sub/b /v+|./c /w] \xff").endswith(
        "x = [/v/t é/a /v/t é/Tools/b /c\\1/c /w] ".encode() + b"\xff"
    )


@pytest.mark.parametrize(
    ("params", "message"),
    [(b"# install-prefix = /a", "p: has no `install-prefix`"), (b"\ninstall-prefix = /", "p:2: ")],
)
def test_params_that_cannot_be_relocated(params, message):
    with pytest.raises(SurroundingsError, match=message):
        moved(params)


@settings(max_examples=500)
@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 40), st.binary(max_size=8))))
def test_any_edit_of_params_gives_a_result_or_a_clear_error(edits):
    params = vendor.params("core").encode()
    for at, length, inserted in edits:
        params = params[:at] + inserted + params[at + length :]
    with contextlib.suppress(SurroundingsError):
        result = moved(params)
        assert result.count(b"\n") == params.count(b"\n")
        assert "/v/t é".encode() in result
