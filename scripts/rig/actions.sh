#!/usr/bin/env bash
# The parts that stand in for GitHub and AWS, and the wheels that jobs install without a network.
set -euo pipefail
cd "$(dirname "$0")/../.."

scripts/rig/apt-install iproute2 openssl git build-essential binutils-arm-none-eabi qemu-system-arm

if [[ ! -e .rig/bin/weed ]]; then
  rm -rf .rig/conda
  micromamba create --quiet --yes --prefix "$PWD/.rig/conda" --override-channels -c conda-forge \
    act=0.2.87 actionlint shellcheck seaweedfs=4.18
  mkdir -p .rig/bin
  ln -sf ../conda/bin/{act,actionlint,shellcheck,weed} .rig/bin/
fi

command -v npm >/dev/null || scripts/rig/apt-install nodejs npm
if ! cmp -s {tests/rig,.rig}/package-lock.json || [[ ! -d .rig/node_modules ]]; then
  cp tests/rig/package{,-lock}.json .rig/
  npm ci --silent --ignore-scripts --prefix .rig
fi

for lock in job.txt build.txt; do
  if ! cmp -s {requirements,.rig/wheels}/$lock; then
    .venv/bin/pip download --quiet --require-hashes -r requirements/$lock --dest .rig/wheels
    cp requirements/$lock .rig/wheels/
  fi
done
