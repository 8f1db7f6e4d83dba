name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          # The install checks clone this checkout.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          # The lowest that package.json allows.
          node-version: "20.19"
          cache: npm
      # .ci/run installs programs only where there is apt.
      - if: runner.os != 'Linux'
        uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - if: runner.os != 'Linux'
        run: python -m pip install pytest
      # The page's tests look for a browser on PATH.
      - if: runner.os == 'macOS'
        run: echo "/Applications/Google Chrome.app/Contents/MacOS" >> "$GITHUB_PATH"
      - if: runner.os == 'Windows'
        run: echo 'C:\Program Files\Google\Chrome\Application' >> "$GITHUB_PATH"
      # These images have Chrome, but not on PATH.
      - if: runner.os == 'macOS'
        run: echo '/Applications/Google Chrome.app/Contents/MacOS' >> "$GITHUB_PATH"
      - if: runner.os == 'Windows'
        run: echo 'C:\Program Files\Google\Chrome\Application' >> "$GITHUB_PATH"
      - run: bash .ci/run
