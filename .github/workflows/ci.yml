# Each job runs steps of .ci/run, which does the same on your own machine.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  without-a-gpu:
    name: ${{ matrix.steps }}
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --privileged # .ci/rocm mounts folders
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        steps: [format, structure, sim, clang, check machines, asan, tsan, consumers, fuzz, hip, hip-nvidia, rocm-6, rocm-7, names, tidy]
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates curl bzip2
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run --full ${{ matrix.steps }}

  vendors:
    name: ${{ matrix.image }}
    runs-on: ubuntu-24.04
    container: ${{ matrix.image }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { preset: cuda, image: "nvidia/cuda:12.9.1-devel-ubuntu24.04" }
          - { preset: cuda, image: "nvidia/cuda:13.0.1-devel-ubuntu24.04" }
          - { preset: hip, image: "rocm/dev-ubuntu-24.04:6.4.3" }
          - { preset: hip, image: "rocm/dev-ubuntu-24.04:7.0" }
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run --full ${{ matrix.preset }}
