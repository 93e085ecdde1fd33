#!/usr/bin/env bash
# Installs what toolchain.cmake and its programs need, from Debian's or Ubuntu's packages. It does
# nothing, and needs neither root nor a network, on a machine that has it all.
set -euo pipefail

packages=(ccache g++-multilib)

installed=$(dpkg-query --show --showformat='${db:Status-Status}\n' "${packages[@]}" 2>&1 || true)
[[ $(sort -u <<<"$installed") == installed ]] && exit

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get -qq update
"${as_root[@]}" apt-get -qq install --yes --no-install-recommends "${packages[@]}"
