// The processes that a launcher such as mpiexec has started together, or else this one alone. None of it
// needs a GPU, so a node that has lost all of its own can still say so. The main thread alone calls it.
#pragma once

#include <polygpu/communicator.hpp>

#include <unistd.h>

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace job {

/// Joins the other ranks, which may replace the process. In a build without MPI it says so, and stays alone.
void join(char** argv);

std::size_t rank();
std::size_t size();

/// Returns what each rank has given, by rank. All must call it.
std::vector<std::string> all_gather(const std::string& own);
/// With one device for each rank, or absent for a process that is alone. All must call it.
std::optional<polygpu::Communicator> connect(const polygpu::CommunicatorOptions& options);

/// Waits for all ranks, so that the launcher ends none before the first has printed its report.
void finish();

inline std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace job
