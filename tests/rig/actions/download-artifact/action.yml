name: Stand-in for actions/download-artifact
description: Copies an artifact from the rig's folder.
inputs:
  name: {required: true}
  path: {required: true}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        TARGET: ${{ inputs.path }}
      run: |
        mkdir -p "$TARGET"
        cp --recursive "$RIG_ARTIFACTS/$NAME/." "$TARGET/"
