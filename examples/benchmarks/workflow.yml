# Save this as .github/workflows/benchmarks.yml, and set the repository's variable ANYPAPI_TARBALL to
# the address of a release of anypapi. It passes actionlint, but has not been run on GitHub.
name: Benchmarks
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      # This is the pull request merged into its base, so the parent is that base.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - name: Install anypapi
        env:
          TARBALL: ${{ vars.ANYPAPI_TARBALL }}
        working-directory: ${{ runner.temp }}
        run: |
          sudo apt-get update
          sudo apt-get install -y valgrind libpfm4-dev libjansson-dev pkg-config
          curl -fsSL -o anypapi.tar.gz "$TARBALL"
          tar -xzf anypapi.tar.gz --strip-components=1
          ./configure
          make -j"$(nproc)"
          sudo make install
      - name: Compare with the parent commit
        run: benchmarks/compare.sh >summary.md
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('summary.md') != '' }}
        run: cat summary.md >>"$GITHUB_STEP_SUMMARY"
      # A pull request from a fork may not write comments.
      - name: Post the summary
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [ -s summary.md ]; then gh pr comment "$NUMBER" --body-file summary.md; fi
