#pragma once

#include <sysexits.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace stand_in {

/// Ends the process where the runtime asks for something that the stand-in lacks. To go on would test
/// nothing.
[[noreturn]] inline void give_up(const std::string& reason) {
  std::fprintf(stderr, "stand-in GPU: %s\n", reason.c_str());
  std::_Exit(EX_SOFTWARE);  // not abort(), which could be taken for the runtime's answer to a fault
}

}  // namespace stand_in
