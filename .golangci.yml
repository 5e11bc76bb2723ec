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
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
