name: Sandbox back ends

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  suite:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        backend: [bubblewrap, docker, podman]
    env:
      # A back end that is named here and does not start fails the suite.
      MIZAN_TEST_SANDBOXES: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - name: Install bubblewrap and allow it user namespaces
        if: matrix.backend == 'bubblewrap'
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci --ignore-scripts
      - run: npx vitest run src/sandbox/open-sandbox.test.ts src/evaluate/task/sandbox-factory.test.ts
      - name: No container is left
        if: matrix.backend != 'bubblewrap'
        run: test -z "$("$MIZAN_TEST_SANDBOXES" ps --all --quiet --filter label=rustmizan)"
