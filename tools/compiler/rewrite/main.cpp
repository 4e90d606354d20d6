// polygpu-rewrite COMPILER ARGUMENT...
//
// The compiler launcher for the files of polygpu_add_sources on the sim backend.
#include <cstdio>
#include <exception>

#include "compiler/rewrite/launcher.hpp"

int main(int argc, char** argv) {
  if (argc < 2 || argv[1][0] == '-') {
    std::fputs(
        "Usage: polygpu-rewrite COMPILER ARGUMENT...\nThe build runs this for the files of "
        "polygpu_add_sources.\n",
        stderr);
    return 2;
  }
  try {
    return polygpu::rewrite::compile({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "polygpu-rewrite: %s\n", error.what());
    return 1;
  }
}
