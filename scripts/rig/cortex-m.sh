#!/usr/bin/env bash
# Arm's gcc, QEMU and the real Unity, for the cortex-m preset and the tutorial.
set -euo pipefail
cd "$(dirname "$0")/../.."

scripts/rig/apt-install ccache gcc-arm-none-eabi picolibc-arm-none-eabi qemu-system-arm
[[ -e .rig/unity/src/unity.c ]] && exit

# Debian has no package of Unity, but cJSON's source package holds it. apt gets lists of its own
# for that, so that the machine's stay as they are.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod go+rx "$work"
mkdir -p "$work/lists/partial" .rig/unity
# shellcheck source=/dev/null
release=$(source /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016 # apt fills these in
apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' \
  "Release: $release" | sort -u >"$work/sources.list"
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
  -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
"${apt[@]}" update
(cd "$work" && "${apt[@]}" source --download-only cjson)
tar -xf "$work"/cjson_*.orig.tar.gz -C .rig/unity --strip-components=3 --wildcards '*/tests/unity/*'
