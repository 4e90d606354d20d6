#pragma once

#include <cstdio>
#include <cstdlib>

#define CHECK(...) \
  if (const int error = (__VA_ARGS__)) std::exit(std::printf("line %d: error %d\n", __LINE__, error) != 0)

void show_language();
