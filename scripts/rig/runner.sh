#!/usr/bin/env bash
# ExecuTorch's wheel and the open Xtensa tools, for the tests of runner/ and examples/.
set -euo pipefail
cd "$(dirname "$0")/../.."

scripts/rig/apt-install build-essential git gcc-xtensa-lx106 picolibc-xtensa-lx106-elf \
  qemu-system-misc python3-pip

release=1.5.1
pip=(--quiet --no-deps --python-version 3.11) # only its C++ is used, so any Python can take it
if ! compgen -G ".rig/wheels/executorch-$release-*.whl" >/dev/null; then
  .venv/bin/pip download "${pip[@]}" --dest .rig/wheels "executorch==$release"
fi
if [[ ! -d .rig/executorch/executorch-$release.dist-info ]]; then
  rm -rf .rig/executorch
  .venv/bin/pip install "${pip[@]}" --no-compile --target .rig/executorch \
    .rig/wheels/executorch-"$release"-*.whl
fi

# C++ headers for the Xtensa compiler. Installing the package would bring a whole Arm toolchain.
if [[ ! -d .rig/libstdcxx/usr ]]; then
  package=libstdc++-arm-none-eabi-dev
  download=$(mktemp -d)
  trap 'rm -rf "$download"' EXIT
  chmod 777 "$download" # apt downloads as a user of its own
  apt=(apt-get -qq)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  (cd "$download" && apt-get -qq download "$package")
  dpkg --extract "$download"/*.deb .rig/libstdcxx
fi
