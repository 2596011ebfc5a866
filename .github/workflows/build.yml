name: Build

# Leaves a whole release in the artifact "dist". The repository's variable PERCH_PUBLIC_KEY and its secrets
# PERCH_SIGNING_KEY and PERCH_SIGNING_PASSWORD sign it. A platform that fails is left out, and holds up no other.
on:
  workflow_call:
    inputs:
      version: { type: string, required: true }
      channel: { type: string, required: true }
      url: { type: string, required: true }
    secrets:
      PERCH_SIGNING_KEY: { required: false }
      PERCH_SIGNING_PASSWORD: { required: false }
      PERCH_CODESIGN_P12: { required: false }
      PERCH_CODESIGN_PASSWORD: { required: false }

permissions:
  contents: read

env:
  VERSION: ${{ inputs.version }}
  CHANNEL: ${{ inputs.channel }}
  PERCH_RELEASE_URL: ${{ inputs.url }}
  PERCH_PUBLIC_KEY: ${{ vars.PERCH_PUBLIC_KEY }}

jobs:
  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    env:
      MACOSX_DEPLOYMENT_TARGET: "13.0" # The runner's own version would be the oldest that runs it.
      PERCH_CODESIGN_IDENTITY: ${{ vars.PERCH_CODESIGN_IDENTITY }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Put the signing identity in a keychain
        if: vars.PERCH_CODESIGN_IDENTITY != ''
        env:
          P12: ${{ secrets.PERCH_CODESIGN_P12 }}
          PASSWORD: ${{ secrets.PERCH_CODESIGN_PASSWORD }}
        run: |
          : "${P12:?the secret PERCH_CODESIGN_P12 is missing}"
          keychain="$RUNNER_TEMP/signing.keychain-db"
          lock=$(uuidgen)
          (umask 077 && printf '%s' "$P12" | base64 --decode >"$RUNNER_TEMP/identity.p12")
          security create-keychain -p "$lock" "$keychain"
          security set-keychain-settings -t 3600 "$keychain"
          security unlock-keychain -p "$lock" "$keychain"
          security import "$RUNNER_TEMP/identity.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$lock" "$keychain" >/dev/null
          security list-keychains -d user -s "$keychain"
          rm "$RUNNER_TEMP/identity.p12"
      - run: go test ./launchd ./store ./node/update
      - run: make release
      - name: Install it in a scratch home, which opens a database
        run: HOME="$(mktemp -d)" PERCH_RELEASE_URL='' sh dist/install.sh --no-service
      - uses: actions/upload-artifact@v4
        with:
          name: archives-macos
          path: dist/*.tar.gz

  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: sudo apt-get update && sudo apt-get install -y gcc-aarch64-linux-gnu libc6-dev-arm64-cross
      - run: make release
      - name: Install it in a scratch home, which opens a database
        run: HOME="$(mktemp -d)" PERCH_RELEASE_URL='' sh dist/install.sh --no-service
      - uses: actions/upload-artifact@v4
        with:
          name: archives-linux
          path: dist/*.tar.gz

  seal:
    needs: [macos, linux]
    if: ${{ !cancelled() && contains(needs.*.result, 'success') }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v4
        with:
          pattern: archives-*
          merge-multiple: true
          path: ${{ runner.temp }}/archives
      - name: Seal and sign
        env:
          KEY: ${{ secrets.PERCH_SIGNING_KEY }}
          PERCH_SIGNING_PASSWORD: ${{ secrets.PERCH_SIGNING_PASSWORD }}
        run: |
          if [ -n "$KEY$PERCH_PUBLIC_KEY" ]; then
            : "${KEY:?the secret PERCH_SIGNING_KEY is missing}" "${PERCH_PUBLIC_KEY:?the variable is missing}"
            export PERCH_SIGNING_KEY="$RUNNER_TEMP/minisign.key"
            (umask 077 && printf '%s\n' "$KEY" >"$PERCH_SIGNING_KEY")
          fi
          make release ARCH=none WITH="$RUNNER_TEMP/archives"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/
