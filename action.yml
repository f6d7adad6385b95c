name: gatevet
description: Check that an MCP gateway behaves as promised, and put the result in the job summary.
branding: {icon: shield, color: blue}

inputs:
  command:
    description: check, fuzz, replay, or report to merge the reports under `parts`.
    default: check
  args:
    description: The target and any options, quoted as for a shell. No shell runs them, so variables are not expanded.
    default: ""
  parts:
    description: For `report`, a folder. Every JSON file under it is merged.
    default: ""
  output:
    description: The folder that gets report.json, .xml, .sarif, .md and .html.
    default: gatevet-report
  artifact:
    description: The name to upload that folder under. If empty, nothing is uploaded.
    default: gatevet-report

outputs:
  exit-code:
    description: 0 passed, 1 findings, 2 wrong usage, 3 unreachable, cut short or nothing tested.
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Install gatevet
      shell: bash
      run: '"$GITHUB_ACTION_PATH/deploy/action/install"'
      env:
        GH_TOKEN: ${{ github.token }}
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
    - name: Run gatevet
      id: run
      shell: bash
      run: '"$GITHUB_ACTION_PATH/deploy/action/run"'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_PARTS: ${{ inputs.parts }}
        INPUT_OUTPUT: ${{ inputs.output }}
    - name: Upload the reports
      if: ${{ !cancelled() && inputs.artifact != '' }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.output }}
        overwrite: true
