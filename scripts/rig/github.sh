#!/usr/bin/env bash
# GitHub's runner, the Node for its actions, and a Debian root that stands for every image.
set -euo pipefail
cd "$(dirname "$0")/../.."

scripts/rig/apt-install bubblewrap mmdebstrap python3-pip zstd

conda() { micromamba create --quiet --yes --prefix "$PWD/.rig/$1" --override-channels -c conda-forge "$2"; }
[[ -e .rig/runner/bin/actions-runner ]] || { rm -rf .rig/runner && conda runner actions-runner=2.324.0; }
[[ -e .rig/node/bin/node ]] || { rm -rf .rig/node && conda node nodejs=24; }

# Only root can play both the runner's user and a container's root.
if ((EUID == 0)) && [[ ! -d .rig/debian ]]; then
  rm -rf .rig/debian.draft
  mmdebstrap --quiet --variant=apt --skip=output/dev \
    --include=git,ca-certificates,python3,gcc,libc6-dev,make,ccache,procps bookworm .rig/debian.draft
  mv .rig/debian{.draft,}
fi
