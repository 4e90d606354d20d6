# The driver API's modules and launches, and the run-time compilers, where the toolchain lacks them.
