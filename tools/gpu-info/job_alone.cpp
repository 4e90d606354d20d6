#include <cstdio>

#include "common/launcher.hpp"
#include "job.hpp"

namespace job {

void join(char** argv) {
  std::fprintf(stderr, "gpu-info: %s. Each rank reports by itself.\n", hand_over_to_mpi(argv).c_str());
}

std::size_t rank() { return 0; }
std::size_t size() { return 1; }
std::vector<std::string> all_gather(const std::string& own) { return {own}; }
std::optional<polygpu::Communicator> connect(const polygpu::CommunicatorOptions& /*options*/) {
  return std::nullopt;
}
void finish() {}

}  // namespace job
