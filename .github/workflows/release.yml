name: Release

# Started by hand, it builds and tries the archives and publishes nothing.
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A binary needs the C library that it was built on, or a newer one.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - name: Take the tag's version, or else the tree's
        run: echo "VERSION=${TAG:-$(jq -j .version .claude-plugin/plugin.json)}" >>"$GITHUB_ENV"
        env:
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
      - run: scripts/release.sh "$VERSION"
      - name: Unpack the archive elsewhere and review a repository
        run: |
          elsewhere=$(mktemp -d)
          cat dist/*.tar.gz | tar -xzf - -C "$elsewhere" --strip-components=1
          cd "$elsewhere"
          test "$(./tracecheck --version)" = "tracecheck ${VERSION#v}"
          ./tracecheck demo | tee demo.txt
          grep -q proven demo.txt
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: dist/

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
