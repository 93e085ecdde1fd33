name: Stand-in for actions/setup-python
description: Gives the job a fresh Python with pip, whatever version it asks for.
inputs:
  python-version: {required: true}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/python"
        echo "$RUNNER_TEMP/python/bin" >>"$GITHUB_PATH"
