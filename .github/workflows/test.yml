name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.13
            3.11
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Install Rust
        shell: bash
        run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: .ci/run
        if: runner.os == 'Linux'
      # Only the Linux runners can draw, through Mesa.
      - run: python build.py test
        if: runner.os != 'Linux'
        env:
          PYTEST_ADDOPTS: -m "not eevee"
      - run: python build.py package
      - uses: actions/upload-artifact@v4
        with:
          name: trackside-${{ runner.os }}
          path: dist/
