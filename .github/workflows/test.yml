name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # The arm64 runners are reported to have a PMU.
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      # Ubuntu lets only root count by default.
      - name: Allow counting
        run: sudo sysctl kernel.perf_event_paranoid=2
      - name: Build and test
        run: scripts/test
      - name: Record the verdicts on this CPU
        if: ${{ !cancelled() }}
        run: build/tools/anypapi validate --json >validation.json || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: validation-${{ matrix.runner }}
          path: validation.json
