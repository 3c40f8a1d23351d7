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
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        backend: [bubblewrap, docker, podman]
    env:
      # A back end that is named here and does not start fails the suite.
      MIZAN_TEST_SANDBOXES: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
          cache: npm
      - run: npm ci --ignore-scripts
      - name: Install bubblewrap with its AppArmor profile
        if: matrix.backend == 'bubblewrap'
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap apparmor-profiles valgrind
          sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
          sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict
      - if: matrix.backend == 'bubblewrap'
        run: npx vitest run src/sandbox/open-sandbox.test.ts src/evaluate/task/sandbox-factory.test.ts src/verify/verifier.test.ts test/agents
      - if: matrix.backend != 'bubblewrap'
        run: npm run test:containers -- "$MIZAN_TEST_SANDBOXES"
