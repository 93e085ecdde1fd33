#!/usr/bin/env bash
# The compilers and binutils whose answers the audit's must match.
set -euo pipefail
cd "$(dirname "$0")/../.."

scripts/rig/apt-install build-essential binutils-xtensa-lx106 gcc-xtensa-lx106
