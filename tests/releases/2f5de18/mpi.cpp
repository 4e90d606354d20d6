// Collectives across processes: a program of its own, for any number of ranks. It exits as main.cpp does.
#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/mpi.hpp>

#include <cstdio>
#include <vector>

namespace pg = polygpu;

namespace {

bool counts_its_ranks(pg::Communicator ranks) {
  int rank = 0, size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  std::vector count{1};
  pg::DeviceBuffer<int> on_device(ranks.stream(), 1);
  pg::copy(ranks.stream(), count, on_device);
  ranks.all_reduce(on_device);
  pg::copy(ranks.stream(), on_device, count);
  return count[0] == size && ranks.size() == static_cast<std::size_t>(size) &&
         ranks.rank() == static_cast<std::size_t>(rank);
}

/// Every rank makes every call, whatever it finds.
int count_failures() {
  const pg::Device device = pg::discover().selected.back();
  const pg::CommunicatorOptions portable{pg::Transport::portable};
  int failures = 0;
  for (const bool holds :
       {counts_its_ranks(pg::make_communicator(MPI_COMM_WORLD)),
        counts_its_ranks(pg::make_communicator(MPI_COMM_WORLD, device)),
        pg::make_communicator(MPI_COMM_WORLD, portable).transport_name() == "MPI",
        pg::make_communicator(MPI_COMM_WORLD, device, portable).group().primary() == device})
    failures += holds ? 0 : 1;
  return failures;
}

}  // namespace

int main(int argc, char** argv) {
  if (pg::discover().selected.empty()) {
    std::printf("%s\nskipped: release 2f5de18, MPI: it needs a device\n", pg::discover().problem.c_str());
    return 77;
  }
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int failures = count_failures();
  MPI_Finalize();
  if (failures == 0) return 0;
  std::printf("%d uses of <polygpu/mpi.hpp> no longer give what they gave\n", failures);
  return 1;
}
