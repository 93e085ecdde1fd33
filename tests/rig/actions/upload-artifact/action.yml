name: Stand-in for actions/upload-artifact
description: Copies files to the rig's folder. Like the real one, it loses modes and links.
inputs:
  name: {required: true}
  path: {required: true}
  if-no-files-found: {}
  overwrite: {}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        SOURCE: ${{ inputs.path }}
        IF_MISSING: ${{ inputs.if-no-files-found }}
      run: |
        mapfile -t files < <(compgen -G "$SOURCE")
        [[ ${#files[@]} != 0 || $IF_MISSING == error ]] || exit 0
        [[ -d $SOURCE ]] && files=("$SOURCE/.")
        mkdir "$RIG_ARTIFACTS/$NAME"
        cp --recursive --dereference --no-preserve=mode "${files[@]}" "$RIG_ARTIFACTS/$NAME/"
