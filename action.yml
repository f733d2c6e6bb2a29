name: zesim
description: Run SYCL, dpnp or Level Zero tests on a simulated GPU, and report the bugs that its checks find
inputs:
  run:
    description: The shell command that runs the tests
    required: true
  options:
    description: More options for `zesim exec`, such as `--check all --device pvc`
    default: ""
  report:
    description: The folder for junit.xml, findings.sarif and index.html
    default: zesim-report
  wheel:
    description: The path or URL of a released wheel. Without one, zesim is built from this action's source
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      env:
        WHEEL: ${{ inputs.wheel }}
      run: |
        python3 -m venv "$RUNNER_TEMP/zesim"
        "$RUNNER_TEMP/zesim/bin/pip" install --quiet "${WHEEL:-$GITHUB_ACTION_PATH}"
    - shell: bash
      env:
        COMMAND: ${{ inputs.run }}
        OPTIONS: ${{ inputs.options }}
        REPORT: ${{ inputs.report }}
      run: |
        read -ra options <<< "$OPTIONS"
        "$RUNNER_TEMP/zesim/bin/zesim" exec --report "$REPORT" "${options[@]}" -- bash -e -o pipefail -c "$COMMAND"
