name: Nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

jobs:
  # A night with no new commit publishes nothing, so nobody is offered the same build twice.
  plan:
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.plan.outputs.version }}
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - id: plan
        run: |
          last=$(gh api "repos/$GITHUB_REPOSITORY/git/ref/tags/nightly" --jq .object.sha || true)
          if [ "$last" != "$GITHUB_SHA" ]; then
            echo "version=v0.0.0-nightly.$(date -u +%Y%m%d%H%M%S)" >>"$GITHUB_OUTPUT"
          fi

  test:
    needs: plan
    if: needs.plan.outputs.version != ''
    uses: ./.github/workflows/test.yml

  # The agents change on nights when perch does not. A failure here holds no build back.
  newest-agents:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - run: make test-newest

  build:
    needs: plan
    if: needs.plan.outputs.version != ''
    uses: ./.github/workflows/build.yml
    secrets: inherit
    with:
      version: ${{ needs.plan.outputs.version }}
      channel: nightly
      url: ${{ github.server_url }}/${{ github.repository }}/releases/download/nightly

  publish:
    needs: [plan, test, build]
    # Build fails if one platform does. With none there is no artifact, and the download fails.
    if: ${{ !cancelled() && needs.test.result == 'success' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      VERSION: ${{ needs.plan.outputs.version }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: |
          gh release delete nightly --yes --cleanup-tag || true
          gh release create nightly --prerelease --target "$GITHUB_SHA" --title "$VERSION" --notes "Built from $GITHUB_SHA." ./*
