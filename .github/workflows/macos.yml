name: macOS

# Apart from Test, which a release waits for, so that trouble on a Mac runner holds up no Linux release.
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go vet ./...
      - run: make build
      - run: go test ./launchd ./store ./node/update
