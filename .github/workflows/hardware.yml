# For self-hosted runners with the label nvidia or amd. A job is off until the repository's variable
# NVIDIA_RUNNER or AMD_RUNNER is "true". Pull requests never run here.
name: Hardware

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  nvidia:
    if: vars.NVIDIA_RUNNER == 'true'
    runs-on: [self-hosted, nvidia]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: tools/test cuda
      - uses: actions/upload-artifact@v4
        if: always()
        with: { name: nvidia-report, path: build/cuda/report.txt }

  amd:
    if: vars.AMD_RUNNER == 'true'
    runs-on: [self-hosted, amd]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: tools/test hip
      - uses: actions/upload-artifact@v4
        if: always()
        with: { name: amd-report, path: build/hip/report.txt }
