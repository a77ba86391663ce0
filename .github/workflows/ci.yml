name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 40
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
          key: tools-${{ hashFiles('scripts/tools/**') }}
      - run: sh .ci/run
