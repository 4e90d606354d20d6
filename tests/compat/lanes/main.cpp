// LANES_CASE is anywhere, reconvergence, lockstep, or the name of a wrong kernel in cuda_lanes.cu.
#include <cstdlib>
#include <string>

#include "lanes.hpp"

int main() {
  const char* chosen = std::getenv("LANES_CASE");
  const std::string which = chosen != nullptr ? chosen : "anywhere";
  if (which == "anywhere") {
    try_masks();
    try_waiting();
  } else if (which == "reconvergence") {
    try_reconvergence();
  } else if (which == "lockstep") {
    try_lockstep();
  } else {
    std::puts(try_wrong(which.c_str()));
    return 0;
  }
  if (failures == 0) std::puts("as expected");
  return failures != 0;
}
