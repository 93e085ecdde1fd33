name: Stand-in for actions/cache/restore
description: >-
  Copies the entry with that key, or else the newest whose key starts with a restore key. Unlike
  GitHub it keeps no branches apart, so only the keys can.
inputs:
  path: {required: true}
  key: {required: true}
  restore-keys: {}
outputs:
  cache-hit:
    value: ${{ steps.restore.outputs.cache-hit }}
runs:
  using: composite
  steps:
    - id: restore
      shell: bash
      env:
        TARGET: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
        PREFIXES: ${{ inputs.restore-keys }}
      run: |
        while read -r prefix; do
          entry=$(ls -td "$RIG_CACHES/${prefix//\//%}"* 2>/dev/null | head -n 1) || true
          [[ $prefix && $entry ]] || continue
          mkdir -p "$TARGET"
          cp --archive "$entry/." "$TARGET/"
          [[ $entry != "$RIG_CACHES/${KEY//\//%}" ]] || echo cache-hit=true >>"$GITHUB_OUTPUT"
          break
        done <<<"$KEY"$'\n'"$PREFIXES"
