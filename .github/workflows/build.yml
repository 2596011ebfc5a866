name: Build

# Leaves a whole release in the artifact "dist". The repository's variable PERCH_PUBLIC_KEY and its secrets
# PERCH_SIGNING_KEY and PERCH_SIGNING_PASSWORD sign it.
on:
  workflow_call:
    inputs:
      version: { type: string, required: true }
      channel: { type: string, required: true }
      url: { type: string, required: true }
    secrets:
      PERCH_SIGNING_KEY: { required: false }
      PERCH_SIGNING_PASSWORD: { required: false }

permissions:
  contents: read

env:
  VERSION: ${{ inputs.version }}
  CHANNEL: ${{ inputs.channel }}
  PERCH_RELEASE_URL: ${{ inputs.url }}
  PERCH_PUBLIC_KEY: ${{ vars.PERCH_PUBLIC_KEY }}

jobs:
  macos:
    runs-on: macos-14
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make release
      - name: Install it in a scratch home, which opens a database
        run: HOME="$(mktemp -d)" PERCH_RELEASE_URL='' sh dist/install.sh --no-service
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist/*.tar.gz

  linux:
    needs: macos
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: sudo apt-get update && sudo apt-get install -y gcc-aarch64-linux-gnu libc6-dev-arm64-cross
      - uses: actions/download-artifact@v4
        with:
          name: macos
          path: ${{ runner.temp }}/macos
      - name: Build and sign
        env:
          KEY: ${{ secrets.PERCH_SIGNING_KEY }}
          PERCH_SIGNING_PASSWORD: ${{ secrets.PERCH_SIGNING_PASSWORD }}
        run: |
          if [ -n "$KEY$PERCH_PUBLIC_KEY" ]; then
            : "${KEY:?the secret PERCH_SIGNING_KEY is missing}" "${PERCH_PUBLIC_KEY:?the variable is missing}"
            export PERCH_SIGNING_KEY="$RUNNER_TEMP/minisign.key"
            (umask 077 && printf '%s\n' "$KEY" >"$PERCH_SIGNING_KEY")
          fi
          make release WITH="$RUNNER_TEMP/macos"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/
