name: Set up
description: Go, Node and what the tests need of a Linux runner

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version-file: go.mod
    - uses: actions/setup-node@v4
      with:
        node-version: 22
        cache: npm
        cache-dependency-path: "**/package-lock.json"
    - shell: bash
      run: sudo apt-get update && sudo apt-get install -y bubblewrap libnss3-tools tmux webkit2gtk-driver xvfb
    # The Makefile fetches Gitea with it.
    - uses: mamba-org/setup-micromamba@v2
      with:
        micromamba-binary-path: ${{ runner.temp }}/mamba/micromamba
    - shell: bash
      run: echo "$RUNNER_TEMP/mamba" >> "$GITHUB_PATH"
    # The tests keep off the internet in a network namespace.
    - shell: bash
      run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
