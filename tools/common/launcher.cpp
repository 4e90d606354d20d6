#include "common/launcher.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

// As Open MPI's and MPICH's launchers and Slurm's srun with PMI announce themselves.
bool has_other_ranks() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(variable)) return std::string_view(size) != "1";
  }
  const char* slurm_tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  return std::getenv("PMIX_RANK") != nullptr &&
         (slurm_tasks == nullptr || std::string_view(slurm_tasks) != "1");
}

std::string hand_over_to_mpi(char** argv) {
  const std::string with_mpi = std::filesystem::read_symlink("/proc/self/exe").string() + "-mpi";
  execv(with_mpi.c_str(), argv);
  return "several ranks need " + with_mpi +
         ", which cannot be run; install MPI and build with -DPOLYGPU_MPI=ON";
}
