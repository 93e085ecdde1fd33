#!/usr/bin/env bash
# For the tests of `profile`: a RISC-V compiler, lcov, and a QEMU with a later plugin interface.
set -euo pipefail
cd "$(dirname "$0")/../.."

scripts/rig/apt-install gcc gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf lcov \
  qemu-system-arm qemu-system-misc
[[ -e .rig/qemu-10/qemu-system-riscv32 ]] && exit

# Only unpacked, since installing it would replace the machine's own. apt gets lists of its own.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod go+rx "$work"
mkdir -p "$work/lists/partial" .rig/qemu-10
# shellcheck disable=SC2016 # apt fills this in
apt-get indextargets --no-release-info --format 'deb $(REPO_URI) bookworm-backports main' \
  "Release: bookworm" | sort -u >"$work/sources.list"
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
  -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
"${apt[@]}" update
for pair in arm:arm misc:xtensa riscv:riscv32; do
  package=qemu-system-${pair%:*}
  (cd "$work" && "${apt[@]}" download "$package/bookworm-backports")
  dpkg-deb --fsys-tarfile "$work/$package"_*.deb |
    tar -x -C .rig/qemu-10 --strip-components=3 "./usr/bin/qemu-system-${pair#*:}"
done
