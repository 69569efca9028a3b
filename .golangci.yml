version: "2"

run:
  build-tags: [e2e]

linters:
  enable:
    - copyloopvar
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Nothing is to be done when the console cannot be written.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocritic:
      enabled-checks: [initClause, ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: ${config-path}/lint_rules.go
    lll:
      line-length: 120
    exhaustive:
      default-signifies-exhaustive: true
    # avo's generators are meant to be written with its packages dot-imported.
    staticcheck:
      dot-import-whitelist:
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
  exclusions:
    rules:
      - linters: [errcheck]
        source: ^\s*defer .*(Close|RemoveAll)\(
      - linters: [revive]
        path: (model/device/cpu|envs/internal/racing/track)/gen/
        text: dot-imports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
