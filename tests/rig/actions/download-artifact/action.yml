name: Stand-in for actions/download-artifact
description: >-
  Copies artifacts from the rig's folder. Like the real one, it gives each match of a pattern a
  folder of its own, unless they are merged or there is only one.
inputs:
  name: {}
  pattern: {}
  merge-multiple: {}
  path: {required: true}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        PATTERN: ${{ inputs.pattern }}
        MERGE: ${{ inputs.merge-multiple }}
        TARGET: ${{ inputs.path }}
      run: |
        mkdir -p "$TARGET"
        shopt -s nullglob extglob
        glob=$(sed 's/{/@(/; s/,/|/g; s/}/)/' <<<"$PATTERN")
        [[ $NAME ]] && found=("$RIG_ARTIFACTS/$NAME") || found=("$RIG_ARTIFACTS"/$glob)
        for artifact in "${found[@]}"; do
          [[ $MERGE == true || ${#found[@]} == 1 ]] && artifact+=/.
          cp --recursive "$artifact" "$TARGET/"
        done
