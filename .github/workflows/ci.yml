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
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # .ci/api compares with the released commits
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - name: Compile the scripts
        run: |
          for script in confirm/applescript/*.applescript; do
            osacompile -o "$RUNNER_TEMP/script.scpt" "$script"
          done
      - run: go test ./...
      - name: Test the agent, and resolve each symbol that its window source binds
        run: go test ./...
        working-directory: examples/agent
