"""Debian's open Xtensa compiler and QEMU, packed in the shape of Cadence's archives.

scripts/rig/vendor.sh runs this module. The keys and the core's name are those of hifi4 in
matrix.yaml. The front ends refuse to work with a wrong registry or licence.
"""

import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from rig import INSTALLED
from rig.archives import File, Link, tar_bytes, tgz

RELEASE = "RI-2022.9-linux"
CORE_RELEASE = "RI-2022.10-linux"
CORE_NAME = "hifi4_ss_spfpu_7_et_ci2"
TOOLS_KEY = "XtensaTools_RI_2022_9_linux.tgz"
CORE_KEY = f"{CORE_NAME}_linux.tgz"
TOOLS_ARCHIVE = INSTALLED / "vendor" / TOOLS_KEY
CORE_ARCHIVE = INSTALLED / "vendor" / CORE_KEY
LICENSE = "FEATURE XT_STAND_IN xtensad 1.0 permanent uncounted\n"

FRONT_ENDS = Path(__file__).with_name("front_ends")
TARGET = "xtensa-lx106-elf"
BINUTILS = ("ar", "ld", "nm", "objcopy", "objdump", "ranlib", "size", "strip")


def params(name):
    built = f"/././home/builder/tree/{CORE_RELEASE}"
    return (
        f"# Parameters of the core {name}\n\n"
        f"install-prefix = {built}/swtools\n"
        f"xtensa-tools = {built}/swtools-support\n"
        f"config-prefix = {built}/cores/{name}\n"
        f"isa-dll = {built}/cores/{name}/config/libisa.so\n"
    )


def core_archive(name=CORE_NAME, license=LICENSE):
    """The bytes of a core's archive. Like some of the vendor's, it has trailing bytes."""
    core = f"{CORE_RELEASE}/{name}"
    members = {f"{core}/config/{name}-params": params(name), f"{core}/config/libisa.so": "ISA"}
    if license:
        members[f"{core}/misc/license.dat"] = license
    return tgz(members) + b"signed by the vendor\n"


def front_ends(release=RELEASE):
    tools = f"{release}/XtensaTools"
    return {
        f"{tools}/bin/xt-clang": File((FRONT_ENDS / "xt-clang").read_text(), 0o755),
        f"{tools}/bin/xt-clang++": Link("xt-clang"),
        f"{tools}/bin/xt-run": File((FRONT_ENDS / "xt-run").read_text(), 0o755),
        f"{tools}/libexec/checks.sh": (FRONT_ENDS / "checks.sh").read_text(),
        **{
            f"{tools}/bin/xt-{name}": Link(f"../Tools/lib/{TARGET}/bin/{name}") for name in BINUTILS
        },
    }


def small_tools_archive(release=RELEASE):
    """The front ends and a compiler that only gives its version, for tests without a build."""
    compiler = File("#!/bin/sh\necho 'stand-in compiler 1.0'\n", 0o755)
    return tgz(front_ends(release) | {f"{release}/XtensaTools/Tools/bin/{TARGET}-gcc": compiler})


def _pack_tools(work):
    subprocess.run(["tar", "-xf", "-"], input=tar_bytes(front_ends()), cwd=work, check=True)
    prefix = work / RELEASE / "XtensaTools/Tools"  # gcc finds its parts from where it lies
    unused = shutil.ignore_patterns("d21", "lto1", "plugin", "install-tools")
    for folder in (f"lib/gcc/{TARGET}", f"lib/{TARGET}"):
        shutil.copytree(Path("/usr", folder), prefix / folder, ignore=unused)
    (prefix / "bin").mkdir()
    for program in (f"{TARGET}-gcc", f"{TARGET}-g++", "qemu-system-xtensa"):
        shutil.copy(Path("/usr/bin", program), prefix / "bin")
    shutil.copy(f"/usr/bin/{TARGET}-size", prefix / f"lib/{TARGET}/bin/size")
    subprocess.run(["tar", "-I", "gzip -1", "-cf", TOOLS_KEY, RELEASE], cwd=work, check=True)
    (work / TOOLS_KEY).replace(TOOLS_ARCHIVE)


def main():
    sources = [Path(__file__), *sorted(FRONT_ENDS.iterdir())]
    recipe = hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()
    stamp = TOOLS_ARCHIVE.with_name("recipe")
    if stamp.exists() and stamp.read_text() == recipe:
        return
    stamp.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=stamp.parent) as work:
        _pack_tools(Path(work))
    CORE_ARCHIVE.write_bytes(core_archive())
    stamp.write_text(recipe)


if __name__ == "__main__":
    main()
