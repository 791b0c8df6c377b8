name: Nightly matrix

on:
  schedule:
    - cron: '23 2 * * *'
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly-matrix

env:
  MATRIX: examples/matrix.yaml

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - name: Run the shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # With exec, a cancelled job's signal reaches kubecnfm, whose cells then clean up.
        run: exec node -- dist/src/bin/kubecnfm.js matrix "$MATRIX" --shard "$SHARD" --soak 60s --parallel 2
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: reports
          overwrite: true

  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: nightly/runs
      - name: Fetch the last report
        uses: actions/cache/restore@v4
        with:
          path: nightly/report.json
          key: nightly-report-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-report-
      - name: Merge the shards
        run: |
          baseline=()
          if [ -f nightly/report.json ]; then
            mv nightly/report.json baseline.json
            baseline=(--baseline baseline.json)
          fi
          node -- dist/src/bin/kubecnfm.js report nightly/runs --out nightly --matrix "$MATRIX" "${baseline[@]}"
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('nightly/summary.md') != '' }}
        run: cat nightly/summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Keep the report for tomorrow
        if: ${{ !cancelled() && hashFiles('nightly/report.json') != '' }}
        uses: actions/cache/save@v4
        with:
          path: nightly/report.json
          key: nightly-report-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: nightly-report
          path: nightly
          overwrite: true
