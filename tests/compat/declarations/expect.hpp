#pragma once

/// Prints what differs, and makes the program fail.
void expect(const char* what, long long expected, long long actual);

void try_kernels();
void try_cuda_names();
void try_hip_names();
