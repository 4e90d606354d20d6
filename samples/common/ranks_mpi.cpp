#include <polygpu/mpi.hpp>

#include <cstdlib>

#include "ranks.hpp"

int run_on_ranks(Program& program, int argc, char** argv, const polygpu::CommunicatorOptions& options,
                 const std::function<int(polygpu::Communicator*)>& work) {
  return program.run(argc, argv, [&] {
    if (program.was_given("--gpu-devices")) setenv("POLYGPU_DEVICES", program.device_list().c_str(), 1);
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    int status = 0;
    {
      // The communicator must be gone before MPI_Finalize.
      polygpu::Communicator ranks = polygpu::make_communicator(MPI_COMM_WORLD, options);
      status = work(&ranks);
    }
    // Not after a failure, where it would wait for the other ranks. The launcher then ends them.
    if (status == 0) MPI_Finalize();
    return status;
  });
}
