name: belljar
description: Scan MCP servers in a sandbox, or verify them against their pins, and upload the findings to code scanning
branding: {icon: shield, color: blue}

inputs:
  command:
    description: scan or verify
    default: scan
  args:
    description: Targets and further flags, one to a line. Give "." to scan the repository's own server
    default: ""
  fail-on:
    description: The least severity that fails the job, or never. The default is high for scan; verify fails on drift only
    default: ""
  upload-sarif:
    description: "Whether to upload the findings, which needs the permission security-events: write"
    default: "true"

outputs:
  report:
    description: The path of report.json
    value: ${{ runner.temp }}/belljar/report.json

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - name: Build belljar and set up a wall
      shell: bash
      run: |
        CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/bin/belljar" ./cmd/belljar
        echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
        "$RUNNER_TEMP/bin/belljar" doctor --fix --yes

    - name: Run belljar
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        ARGS: ${{ inputs.args }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        mapfile -t args < <(grep . <<<"$ARGS")
        belljar "$COMMAND" --out "$RUNNER_TEMP/belljar" ${FAIL_ON:+--fail-on "$FAIL_ON"} "${args[@]}"

    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/belljar/report.sarif
        category: belljar
