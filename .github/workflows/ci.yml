name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.part }} ${{ matrix.shard }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - part: lint
          - part: unit
          - part: terraform
          - { part: e2e, shard: 1/2 }
          - { part: e2e, shard: 2/2 }
          - { part: extended, shard: 1/4 }
          - { part: extended, shard: 2/4 }
          - { part: extended, shard: 3/4 }
          - { part: extended, shard: 4/4 }
    runs-on: ubuntu-latest
    timeout-minutes: 25
    # The sandbox's VMs are Debian 12 in namespaces of their own, which takes root with every capability.
    container:
      image: node:20-bookworm
      options: --privileged --cgroupns=host --volume /dev:/dev
    steps:
      - uses: actions/checkout@v4
        with:
          # The upgrade tests take earlier releases from the history.
          fetch-depth: 0
      - uses: actions/cache@v4
        with:
          path: .tools
          # Each part fetches only the tools that it needs.
          key: tools-${{ matrix.part }}-${{ hashFiles('scripts/tools/**') }}
      # In the container, the checkout belongs to another user.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: sh .ci/run "$PART" ${SHARD:+"--shard=$SHARD"}
        env:
          PART: ${{ matrix.part }}
          SHARD: ${{ matrix.shard }}
