# Copy this to .github/workflows/ to test your code under both vendors' rules, with the checker and with no GPU.
# It expects polygpu as a submodule or through FetchContent.
name: GPU code without a GPU

on: [push, pull_request]

jobs:
  simulated:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        machine: ["vendor=nvidia,devices=4", "vendor=amd,devices=3,peer=pairs"]
    env:
      POLYGPU_SIM: ${{ matrix.machine }}
    steps:
      - uses: actions/checkout@v4
        with: { submodules: true }
      - run: cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DPOLYGPU_BACKEND=sim -DPOLYGPU_CHECK=ON
      - run: cmake --build build --parallel 4
      - run: ctest --test-dir build --output-on-failure

  # The vendors' compilers refuse some code that the simulator takes.
  verified:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: { submodules: true }
      - run: sudo apt-get update && sudo apt-get install --yes nvidia-cuda-toolkit g++-12 hipcc libamdhip64-dev
      - run: cmake -S . -B build -DPOLYGPU_BACKEND=sim -DPOLYGPU_VERIFY="cuda;hip" -DCMAKE_CUDA_HOST_COMPILER=g++-12
      - run: cmake --build build --parallel 4
