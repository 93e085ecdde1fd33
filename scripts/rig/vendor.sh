#!/usr/bin/env bash
# Packs Debian's open Xtensa compiler and QEMU in the shape of Cadence's archives.
set -euo pipefail
cd "$(dirname "$0")/../.."

scripts/rig/apt-install gcc-xtensa-lx106 picolibc-xtensa-lx106-elf qemu-system-misc
PYTHONPATH=tests .venv/bin/python -m rig.vendor
