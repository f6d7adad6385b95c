# Four shards and their merge. Copy this to .github/workflows/, and put gatevet's repository in place of OWNER/gatevet.
# It reads gatevet.yaml and gatevet-baseline.yaml from the root of your repository.
name: gatevet
on: [push, pull_request]
permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/gatevet@v0.1.0
        # The merge gives the verdict, and refuses a set with a shard missing.
        continue-on-error: true
        with:
          args: --shard ${{ matrix.shard }}/${{ strategy.job-total }} --seed ${{ github.run_id }} --baseline gatevet-baseline.yaml
          artifact: gatevet-shard-${{ matrix.shard }}

  verdict:
    needs: shard
    # A skipped job would count as a passed check.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: gatevet-shard-*
          path: parts
      - uses: OWNER/gatevet@v0.1.0
        with:
          command: report
          parts: parts
