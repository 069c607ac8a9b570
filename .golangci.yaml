# Every module in the repository is checked with this file, tests included.
version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck and unused
  enable:
    - bidichk # bidi controls in the source are written as escapes
    - copyloopvar
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - rowserrcheck
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        # Deferred as a safety net: after Commit it always fails, and before
        # Commit there is already an error to return.
        - (*database/sql.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Close, Remove and printing, whose errors are checked where they matter.
      - std-error-handling
    rules:
      # !(a && b) is often the plainer way to state a rule.
      - linters: [staticcheck]
        text: "^QF1001:"
      # An example ends with log.Fatal, as the standard library's do.
      - linters: [gocritic]
        path: example.*_test\.go
        text: "^exitAfterDefer:"
      # A table of untidy input has keys with spaces around them.
      - linters: [gocritic]
        path: _test\.go
        text: "^mapKey: suspicious whitespace"
      # A test may require the very error that it passed in, unwrapped.
      - linters: [errorlint]
        path: _test\.go
        text: "^comparing with"

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
