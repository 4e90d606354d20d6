#include "sim/open_blas.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <thread>
#include <vector>

#include "sim/kernel/sanitizers.hpp"

namespace polygpu::sim {
namespace {

bool is_memory_limited() {
  return std::ranges::any_of(std::array{RLIMIT_AS, RLIMIT_DATA}, [](auto resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  });
}

/// OpenBLAS starts a thread for each core as it loads. Each maps a buffer of 128 MiB, as does the first
/// product, and if that fails it tries again for ever. So under a limit, it is loaded only with room to
/// spare.
bool has_room_for_open_blas() {
  if (!is_memory_limited()) return true;
  constexpr std::size_t bytes_per_core = std::size_t{256} << 20;  // the buffer, a stack and a heap
  constexpr std::size_t spare_bytes = std::size_t{1} << 30;  // its code, and what others allocate meanwhile
  const std::size_t bytes = spare_bytes + bytes_per_core * std::thread::hardware_concurrency();
  void* room =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

void use_one_thread(const OpenBlas& blas) {
  if (auto* set_threads = blas.file.find<void(int)>("openblas_set_num_threads")) set_threads(1);
}

/// Makes it map, while there is room, the one buffer that all later products will use.
void claim_buffer(const OpenBlas& blas) {
  use_one_thread(blas);
  constexpr int side = 128;  // Smaller products may do without the buffer.
  const std::vector<float> zeros(std::size_t{side} * side);
  std::vector<float> product(zeros.size());
  blas.sgemm(cblas_column_major, cblas_no_transpose, cblas_no_transpose, side, side, side, 1, zeros.data(),
             side, zeros.data(), side, 0, product.data(), side);
}

}  // namespace

OpenBlas::OpenBlas()
    : has_room(has_room_for_open_blas()),
      file(has_room ? std::vector<std::string>{"libopenblas.so.0", "libopenblas.so"}
                    : std::vector<std::string>{}) {
#ifdef POLYGPU_SIM_TSAN
  use_one_thread(*this);  // The sanitizer cannot see how the library's threads wait for each other.
#endif
  if (sgemm != nullptr && is_memory_limited()) claim_buffer(*this);
}

OpenBlas& open_blas() {
  static OpenBlas& loaded = *new OpenBlas;
  return loaded;
}

}  // namespace polygpu::sim
