version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - gosec
    - makezero
    - misspell
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - (*example.org/commons/internal/ops_test.world).refused # an assertion, which gives the problem for a closer look
    gosec:
      excludes:
        - G104 # errcheck reports unchecked errors
        - G115 # ids and sizes are bounded where they come in
        - G204 # running the user's command is a feature
        - G304 # and so is reading the file that the user names
    misspell:
      ignore-rules: [enginer] # tests misspell a name on purpose
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      - path: _test\.go
        linters: [gosec]
      - path: internal/agent/hook/ # its folder follows from the user's own environment
        text: G703

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [example.org/commons]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
