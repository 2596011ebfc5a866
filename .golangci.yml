version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - lll
    - misspell
    - rowserrcheck
    - unconvert
  settings:
    lll:
      line-length: 120
      tab-width: 4
  exclusions:
    rules:
      # A struct tag cannot be wrapped.
      - linters: [lll]
        source: '`\w+:".*"`'
      # Nor can raw test data: a long raw string, or a line of JSON inside one.
      - linters: [lll]
        path: _test\.go$
        source: '`[^`]{60,}|^\s*\{"\w+": ?'
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
