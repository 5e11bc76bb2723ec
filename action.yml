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
  category:
    description: Code scanning's name for this upload. The default is belljar, and belljar-2 and so on for further uses in a job
    default: ""

outputs:
  report:
    description: The path of report.json
    value: ${{ steps.belljar.outputs.report }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        # go.mod names the oldest release that can build belljar, which lacks the later security fixes.
        go-version: 1.26.x
        check-latest: true
        cache: false

    - name: Build belljar and set up a wall
      shell: bash
      run: |
        CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -trimpath -o "$RUNNER_TEMP/bin/belljar" ./cmd/belljar
        echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
        "$RUNNER_TEMP/bin/belljar" doctor --fix --yes

    - name: Run belljar
      id: belljar
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        ARGS: ${{ inputs.args }}
        FAIL_ON: ${{ inputs.fail-on }}
        CATEGORY: ${{ inputs.category }}
      run: |
        case $COMMAND in scan | verify) ;; *) echo "::error::The input 'command' takes scan or verify" && exit 2 ;; esac
        mapfile -t args < <(grep . <<<"$ARGS")
        # Each use in a job has its own folder and category: GitHub refuses a second upload to one.
        name=belljar use=1 status=0
        while [ -e "$RUNNER_TEMP/$name" ]; do name=belljar-$((++use)); done
        out=$RUNNER_TEMP/$name
        mkdir "$out"
        printf '%s\n' "category=${CATEGORY:-$name}" "report=$out/report.json" >>"$GITHUB_OUTPUT"
        belljar "$COMMAND" --out "$out" ${FAIL_ON:+--fail-on "$FAIL_ON"} "${args[@]}" || status=$?
        if [ -f "$out/report.sarif" ]; then echo "sarif=$out/report.sarif" >>"$GITHUB_OUTPUT"; fi
        exit $status

    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.belljar.outputs.sarif }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.belljar.outputs.sarif }}
        category: ${{ steps.belljar.outputs.category }}
