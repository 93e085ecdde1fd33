#!/usr/bin/env bash
# Installs what toolchain.cmake and its programs need, from Debian 12's packages. It does nothing,
# and needs neither root nor a network, on a machine that has it all.
set -euo pipefail

headers=${QEMU_XTENSA_LIBSTDCXX:-/usr/local/share/qemu-xtensa}
packages=(ccache gcc-xtensa-lx106 picolibc-xtensa-lx106-elf qemu-system-misc)

installed=$(dpkg-query --show --showformat='${db:Status-Status}\n' "${packages[@]}" 2>&1 || true)
[[ $(sort -u <<<"$installed") == installed && -d $headers/usr/include ]] && exit

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get -qq update
"${as_root[@]}" apt-get -qq install --yes --no-install-recommends "${packages[@]}"

# Only the C++ headers of this package are used. Installing it would bring a whole Arm toolchain.
download=$(mktemp -d)
trap 'rm -rf "$download"' EXIT
chmod 777 "$download" # apt downloads as a user of its own
(cd "$download" && apt-get -qq download libstdc++-arm-none-eabi-dev)
"${as_root[@]}" mkdir -p "$headers"
"${as_root[@]}" dpkg --extract "$download"/*.deb "$headers"
