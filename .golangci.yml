version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert]
  settings:
    misspell:
      mode: restricted
    depguard:
      rules:
        evidence-imports-nothing:
          files: ["**/internal/evidence/*.go"]
          deny:
            - {pkg: belljar/, desc: evidence holds plain types}
        only-main-imports-cli:
          files: ["**/internal/**", "!**/internal/cli/*.go"]
          deny:
            - {pkg: belljar/internal/cli, desc: imports point away from cli}
        only-cli-and-jobs-import-jobs:
          files:
            - "**/internal/**"
            - "!**/internal/{cli,harden,fleet,confine,scan,listing,doctor}/**"
            - "!$test"
          deny:
            - {pkg: belljar/internal/scan, desc: imports point away from the jobs}
            - {pkg: belljar/internal/confine, desc: imports point away from the jobs}
            - {pkg: belljar/internal/fleet, desc: imports point away from the jobs}
            - {pkg: belljar/internal/harden, desc: imports point away from the jobs}
        judging-is-pure:
          files: ["**/internal/{rules,conduct,flow,score,capability,poison}/*.go", "!$test"]
          deny:
            - {pkg: os$, desc: a judgement is a pure function of the evidence}
            - {pkg: os/exec, desc: a judgement is a pure function of the evidence}
            - {pkg: net/http, desc: a judgement is a pure function of the evidence}
            - {pkg: belljar/internal/sandbox, desc: a judgement is a pure function of the evidence}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
