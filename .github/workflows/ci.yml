name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os != 'Linux' # the README's route without make
        shell: bash
        run: |
          python -m pip install -c requirements.lock -e ".[dev]"
          python -m pytest -q -rfEs -n auto --dist loadscope
