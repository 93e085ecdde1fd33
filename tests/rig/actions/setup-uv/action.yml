name: Stand-in for astral-sh/setup-uv
description: Puts the locked uv on PATH, if the job asks for one that the real action would check.
inputs:
  version: {required: true}
  enable-cache: {}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        VERSION: ${{ inputs.version }}
      run: |
        [[ $VERSION == latest-known ]]
        mkdir -p "$RUNNER_TEMP/uv"
        ln -sf "$RIG_UV" "$RUNNER_TEMP/uv/uv"
        echo "$RUNNER_TEMP/uv" >>"$GITHUB_PATH"
        # Every job has this step, and must start with an empty cache, as on a fresh machine.
        echo "GEN_CI_CACHE=$RUNNER_TEMP/cache" >>"$GITHUB_ENV"
