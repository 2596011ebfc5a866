name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The upgrade test builds an earlier release.
      - uses: ./.github/actions/setup
      - run: make lint
      - run: make -k test

  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - run: sudo apt-get install -y gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user-static minisign shellcheck
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
      # A scratch systemd needs a control group of its own, which root can make.
      - run: sudo env "PATH=$PATH" "HOME=$HOME" "GOCACHE=$RUNNER_TEMP/go-build" make check-release
