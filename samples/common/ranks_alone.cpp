#include "common/launcher.hpp"
#include "ranks.hpp"

int run_on_ranks(Program& program, int argc, char** argv, const polygpu::CommunicatorOptions& /*options*/,
                 const std::function<int(polygpu::Communicator*)>& work) {
  return program.run(argc, argv, [&] {
    if (has_other_ranks()) throw std::runtime_error(hand_over_to_mpi(argv));
    return work(nullptr);
  });
}
