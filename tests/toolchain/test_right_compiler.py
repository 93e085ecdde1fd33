"""The toolchain that a job gets is the one named: whole, unchanged and able to run."""

import gzip
import io
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gen_ci.errors import SurroundingsError
from rig.archives import File, Folder, Link, tar_bytes, tgz

SCRIPT = "#!/bin/sh\necho vendor\n"
KIT = {"bin/sh": File(SCRIPT, 0o755), "include/a.h": "1", "lib": Link("include")}
AS_USER = ["unshare", "--map-user=1000", "--map-group=1000"]


@pytest.fixture(autouse=True)
def _project(web, matrix):
    matrix({"archive": web.offer(tgz(KIT)), "path": "bin"})


def folder_of(installation):
    return Path(installation.variables["GEN_CI_TOOLCHAIN"])


def used(installation):
    installation.release()
    return folder_of(installation)


@pytest.mark.parametrize(
    "change",
    [
        "rm bin/sh",
        "chmod -x bin/sh",
        "echo 1 > include/new.h",
        "ln -sfn bin lib",
        "cp -p include/a.h ../old; printf 2 > include/a.h; touch -r ../old include/a.h",
    ],
)
def test_a_changed_install_is_installed_again(web, install, change):
    folder = used(install())
    subprocess.run(["sleep 0.02;" + change], shell=True, cwd=folder, check=True)
    assert (used(install()), used(install()), len(web.seen)) == (folder, folder, 2)
    assert [each.read_text() for each in (folder / "lib").iterdir()] == ["1"]
    assert os.access(folder / "bin/sh", os.X_OK)


def test_a_copy_of_the_cache_and_pythons_own_files_are_no_change(web, install, cache, tmp_path):
    (used(install()) / "bin/__pycache__").mkdir()
    subprocess.run(["cp", "-a", cache, tmp_path / "image"], check=True)
    install(env={"GEN_CI_CACHE": str(tmp_path / "image")}).release()
    assert len(web.seen) == 1


def test_a_job_keeps_its_patch_and_another_does_not_get_it(install):
    first = install()
    (folder_of(first) / "include/a.h").write_text("patched")
    second = install()
    assert (folder_of(first) / "include/a.h").read_text() == "patched"
    assert (folder_of(second) / "include/a.h").read_text() == "1"
    assert (first.release(), second.release()) == (False, False)


def test_a_patch_to_a_shared_install_is_reported_and_ends_the_sharing(web, install):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: install(), range(2))
    assert (folder_of(first), len(web.seen)) == (folder_of(second), 1)
    (folder_of(first) / "include/a.h").write_text("patched")
    assert (first.release(), second.release()) == (True, True)
    first, second = install(), install()
    assert used(first) != used(second)


@pytest.mark.parametrize(("first", "second"), [(True, True), (True, False), (False, True)])
def test_a_job_that_is_alone_shares_with_no_other(web, install, first, second):
    jobs = install(alone=first), install(alone=second)
    assert folder_of(jobs[0]) != folder_of(jobs[1])
    assert [each.release() for each in jobs] == [False, False]
    assert (used(install(alone=True)), len(web.seen)) == (folder_of(jobs[0]), 2)


def test_the_identity_follows_the_toolchain(web, matrix, install, tmp_path):
    def identity():
        first, again = install().identity, install().identity
        assert first == again
        return first

    of_the_archive = identity()
    matrix({"archive": web.offer(tgz(KIT | {"more": ""})), "path": "bin"})
    of_another_archive = identity()

    compiler = tmp_path / "kit/deep/down/bin/vendor-cc"
    compiler.parent.mkdir(parents=True)
    matrix({"installed": "kit", "path": "deep/down/bin"})
    compiler.write_text("old")
    as_installed = identity()
    compiler.write_text("newer")
    assert len({of_the_archive, of_another_archive, as_installed, identity()}) == 4


@pytest.mark.parametrize(
    ("members", "defect"),
    [
        ({"bin/sh": Link("/opt/vendor/gone")}, "leads nowhere"),
        ({"bin/sh.exe": File("MZ", 0o755)}, "is for Windows"),
        ({"bin/sh": "a link that became text"}, "is not executable"),
    ],
)
def test_the_hosts_program_never_stands_in(web, matrix, install, members, defect):
    matrix({"archive": web.offer(tgz(members)), "path": "bin"})
    with pytest.raises(SurroundingsError, match=f"{defect}, so {shutil.which('sh')} would run"):
        install()


def zip_from_windows(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            info = zipfile.ZipInfo(name.replace("/", "\\"))
            info.create_system, info.external_attr = 0, 0x20
            archive.writestr(info, content)
    return buffer.getvalue()


def with_a_device(members):
    device = tarfile.TarInfo("sysroot/dev/null")
    device.type, device.devmajor, device.devminor = tarfile.CHRTYPE, 1, 3
    return device.tobuf() + tar_bytes(members)


def with_closed_folders(members):
    return tgz({"bin": Folder(0o555), "libexec": Folder(0o644), "other": Folder(0), **members})


@pytest.mark.parametrize(
    "pack",
    [zip_from_windows, with_a_device, with_closed_folders, lambda m: gzip.compress(tgz(m))],
    ids=["Windows", "device", "closed folders", "compressed twice"],
)
def test_archives_of_other_systems_serve_a_user_who_is_not_root(web, matrix, tmp_path, pack):
    members = {"bin/vcc": '#!/bin/sh\n"$GEN_CI_TOOLCHAIN/libexec/cc1"', "libexec/cc1": SCRIPT}
    matrix({"archive": web.offer(pack(members)), "path": "bin"})
    script = 'exports=$("$0" fetch dsp) && eval "$exports" && vcc'
    command = [*AS_USER, "sh", "-c", script, Path(sys.executable).with_name("gen-ci")]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "vendor\n", result.stderr


@pytest.mark.parametrize(
    ("other", "marked"),
    [("tool", ["bin/cc"]), ("tool.exe", ["bin/cc", "lib/cc1"])],
    ids=["with modes", "from Windows"],
)
def test_which_programs_become_executable(web, matrix, install, tmp_path, other, marked):
    (outside := tmp_path / "outside").write_text(SCRIPT)
    files = {"bin/cc": SCRIPT, "bin/notes": "text", "lib/cc1": SCRIPT}
    members = files | {other: File("", 0o755), "bin/link": Link(str(outside))}
    matrix({"archive": web.offer(tgz(members))})
    folder = folder_of(install())
    assert [name for name in files if os.access(folder / name, os.X_OK)] == marked
    assert not os.access(outside, os.X_OK)
