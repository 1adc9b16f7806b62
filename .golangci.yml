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
    - lll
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
    lll: # for the lines that the formatter cannot break, such as a long text
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments: [{allowedPackages: [prodsec/tools/toolstest, prodsec/cmd/bot/clitest]}]
    staticcheck:
      dot-import-whitelist: [prodsec/tools/toolstest, prodsec/cmd/bot/clitest]
  exclusions:
    rules:
      # A struct tag cannot be broken.
      - linters: [lll]
        source: '`(json|help|cmd|arg|name|enum|placeholder|default|type|yaml|xml|short|required|optional):".*"`'
formatters:
  enable: [gofmt, goimports, golines]
  settings:
    golines:
      max-len: 120
      tab-len: 4
      reformat-tags: false
    goimports:
      local-prefixes: [prodsec]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
