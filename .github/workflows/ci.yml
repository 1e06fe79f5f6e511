name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        node: ["20.20", "24"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          # It would look for pnpm, which scripts/setup.js fetches by itself.
          package-manager-cache: false
      - name: Install the programs that the tests drive
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends tmux vim less htop zsh fish redis-server nginx-light screen openssh-server asciinema \
            direnv zsh-autosuggestions zsh-syntax-highlighting
      - name: Install the programs that the tests drive
        if: runner.os == 'macOS'
        run: brew install tmux htop fish redis asciinema direnv starship
      - name: Prove the keeper and a stop on this system
        run: npm test -- test/system/daemon/machine.e2e.test.ts
      - run: npm run check
      - run: npm test
      - run: npm run test:install
