// Programs whose result depends on how a kernel's threads wait for each other.
#pragma once

#include <cstdio>
#include <vector>

/// How many expectations have failed.
inline int failures = 0;

inline void expect(const char* what, long long expected, long long actual) {
  if (expected == actual) return;
  std::printf("%s: expected %lld, actual %lld\n", what, expected, actual);
  ++failures;
}

void try_masks();
void try_waiting();
/// Only AMD's GPUs and the simulator promise where lanes come together again.
void try_reconvergence();
void try_lockstep();
/// Returns the name of the error that a wrong kernel ends with.
const char* try_wrong(const char* which);
