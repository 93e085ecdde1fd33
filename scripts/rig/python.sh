#!/usr/bin/env bash
# The Python that the examples ask for, and what their `setup` installs into it without a network.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ ! -e .rig/bin/python3.12 ]]; then
  rm -rf .rig/python
  micromamba create --quiet --yes --prefix "$PWD/.rig/python" --override-channels -c conda-forge \
    python=3.12 pip
  .rig/python/bin/python -m pip wheel --quiet --wheel-dir .rig/wheels-3.12 \
    pip west "cmake<4" pyelftools ninja jsonschema
  mkdir -p .rig/bin
  ln -sf ../python/bin/python3.12 .rig/bin/
fi
