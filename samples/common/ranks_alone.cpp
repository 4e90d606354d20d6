#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "ranks.hpp"

namespace {

/// As Open MPI's and MPICH's launchers and Slurm's srun with PMI announce themselves.
bool has_other_ranks() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(variable)) return std::string_view(size) != "1";
  }
  return std::getenv("PMIX_RANK") != nullptr;
}

}  // namespace

int run_on_ranks(Program& program, int argc, char** argv, const polygpu::CommunicatorOptions& /*options*/,
                 const std::function<int(polygpu::Communicator*)>& work) {
  return program.run(argc, argv, [&] {
    if (!has_other_ranks()) return work(nullptr);
    const std::string with_mpi = std::filesystem::read_symlink("/proc/self/exe").string() + "-mpi";
    execv(with_mpi.c_str(), argv);
    throw std::runtime_error("several ranks need " + with_mpi +
                             ", which cannot be run; install MPI and build with -DPOLYGPU_MPI=ON");
  });
}
