name: Action

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  example:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Scan the example, whose findings fail the gate
        id: offing
        uses: ./
        continue-on-error: true
        with:
          path: examples/estate
          as-of: "2026-12-25"
          fail-on: high
          inventory-file: versions.json

      - name: Check the outcome, the outputs and the files
        env:
          OUTCOME: ${{ steps.offing.outcome }}
          SARIF: ${{ steps.offing.outputs.sarif-file }}
          COUNT: ${{ steps.offing.outputs.finding-count }}
          DIGEST: ${{ steps.offing.outputs.bundle-digest }}
        run: |
          test "$OUTCOME" = failure
          test "$(jq '.runs[0].results | length' "$SARIF")" = "$COUNT"
          test "$(stat --format '%a %u' "$SARIF")" = "644 $(id -u)"
          test "$DIGEST" = "$(cat offing_sarif/bundle/offing.bundle.digest)"
          test -s versions.json
