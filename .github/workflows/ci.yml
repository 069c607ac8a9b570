name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container: golang:1.26-bookworm # .ci/install-desktop asks for Debian's packages
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # .ci/api compares with the released commits
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version: 1.26.x
      - name: Compile the scripts
        run: |
          git ls-files -z '*.applescript' | xargs -0 -t -n 1 osacompile -o "$RUNNER_TEMP/script.scpt"
      - name: Test, and resolve each symbol that the window source binds
        run: go test ./...
