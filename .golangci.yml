version: "2"
run:
  tests: true
  build-tags: [ollama]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - gocyclo
    - intrange
    - makezero
    - nolintlint
    - revive
    - rowserrcheck
    - sloglint
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Closing something that was only read cannot lose data.
      exclude-functions: ["(io.ReadCloser).Close", "(*database/sql.Rows).Close", "(mime/multipart.File).Close"]
    gocyclo:
      min-complexity: 20
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments: [{allowedPackages: [prodsec/tools/assessment/assessmenttest]}]
    staticcheck:
      dot-import-whitelist: [prodsec/tools/assessment/assessmenttest]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [prodsec]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
