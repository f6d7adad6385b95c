name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # The oldest Linux runners, so that the binaries run on older glibc.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - run: cargo install --locked --path harness --root dist
      - name: Try the binary
        run: |
          test "v$(dist/bin/gatevet --version | cut -d ' ' -f 2)" = "$GITHUB_REF_NAME"
          dist/bin/gatevet check
      # deploy/action/install looks for this name.
      - name: Pack it
        run: |
          cp README.md LICENSE-* dist/bin
          mkdir dist/bin/completions
          for shell in bash zsh fish powershell; do
            dist/bin/gatevet completions "$shell" >"dist/bin/completions/gatevet.$shell"
          done
          tar -czf "gatevet-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C dist/bin .
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: gatevet-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: |
          sha256sum gatevet-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes gatevet-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
