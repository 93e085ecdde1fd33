#!/usr/bin/env bash
# ExecuTorch's wheel and the open Xtensa tools, for the tests of runner/ and examples/.
set -euo pipefail
cd "$(dirname "$0")/../.."

scripts/rig/apt-install build-essential git python3-pip
QEMU_XTENSA_LIBSTDCXX=$PWD/.rig/libstdcxx bash runner/boards/qemu-xtensa/install.sh
bash runner/boards/sanitized-host/install.sh

release=1.5.1
pip=(--quiet --no-deps --python-version 3.11) # it is used as files, so any Python can take it
if ! compgen -G ".rig/wheels/executorch-$release-*.whl" >/dev/null; then
  .venv/bin/pip download "${pip[@]}" --dest .rig/wheels "executorch==$release"
fi
if [[ ! -d .rig/executorch/executorch-$release.dist-info ]]; then
  rm -rf .rig/executorch
  .venv/bin/pip install "${pip[@]}" --no-compile --target .rig/executorch \
    .rig/wheels/executorch-"$release"-*.whl
fi

# The sweep's exporter needs torch, and the Cadence backend's Python code needs Python 3.12.
if [[ ! -e .rig/exporter/ready ]]; then
  rm -rf .rig/exporter
  micromamba create --quiet --yes --prefix "$PWD/.rig/exporter" --override-channels -c conda-forge \
    python=3.12 pip pytorch-cpu=2.13.0
  .rig/exporter/bin/python -m pip install --quiet torchao==0.18.0 flatbuffers numpy pandas pyyaml \
    ruamel.yaml tabulate
  touch .rig/exporter/ready
fi
