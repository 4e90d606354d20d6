#include <polygpu/mpi.hpp>

#include <chrono>
#include <cstdio>
#include <numeric>
#include <thread>

#include "job.hpp"

namespace job {
namespace {

int own_rank = 0;
int ranks = 1;

/// MPI's own waits spin, which would slow the ranks of this node that are still measuring.
void wait_for_all_ranks() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && is_done == 0;)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

}  // namespace

void join(char** /*argv*/) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
}

std::size_t rank() { return static_cast<std::size_t>(own_rank); }
std::size_t size() { return static_cast<std::size_t>(ranks); }

std::vector<std::string> all_gather(const std::string& own) {
  if (ranks == 1) return {own};
  wait_for_all_ranks();
  const int own_length = static_cast<int>(own.size());
  std::vector<int> lengths(size());
  std::vector<int> starts(size());
  MPI_Allgather(&own_length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string all(std::reduce(lengths.begin(), lengths.end(), std::size_t{0}), '\0');
  MPI_Allgatherv(own.data(), own_length, MPI_CHAR, all.data(), lengths.data(), starts.data(), MPI_CHAR,
                 MPI_COMM_WORLD);
  std::vector<std::string> parts;
  for (std::size_t from = 0; from < size(); ++from)
    parts.push_back(
        all.substr(static_cast<std::size_t>(starts[from]), static_cast<std::size_t>(lengths[from])));
  return parts;
}

std::optional<polygpu::Communicator> connect(const polygpu::CommunicatorOptions& options) {
  if (ranks == 1) return std::nullopt;
  return polygpu::make_communicator(MPI_COMM_WORLD, options);
}

void finish() {
  int has_joined = 0;
  MPI_Initialized(&has_joined);
  if (has_joined == 0) return;
  std::fflush(stdout);
  wait_for_all_ranks();
  MPI_Finalize();
}

}  // namespace job
