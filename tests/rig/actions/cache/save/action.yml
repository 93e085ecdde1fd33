name: Stand-in for actions/cache/save
description: Copies a folder to the rig's. As on GitHub, an entry is never replaced.
inputs:
  path: {required: true}
  key: {required: true}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        SOURCE: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
      run: |
        entry=$RIG_CACHES/${KEY//\//%}
        mkdir -p "$RIG_CACHES"
        [[ -e $entry || ! -d $SOURCE ]] || cp --recursive "$SOURCE" "$entry"
