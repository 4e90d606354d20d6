#include "support.hpp"

#include <dlfcn.h>
#include <sys/resource.h>

#include <cstdlib>

namespace test {
namespace {

// AMD spreads streams over four hardware queues, where a Gate would also hold up streams that a test wants
// free. Nothing may have started the runtime before this.
[[maybe_unused]] const int more_hardware_queues = setenv("GPU_MAX_HW_QUEUES", "24", /*overwrite=*/0);

}  // namespace

std::string mismatch(pg::ErrorKind kind, const std::string& fragment, const std::function<void()>& action) {
  try {
    action();
    return "nothing was thrown";
  } catch (const pg::Error& error) {
    if (error.kind() != kind) return std::string("another kind of error: ") + error.what();
    return contains(error.what(), fragment) ? no_mismatch : error.what();
  }
}

bool contains(const std::string& text, const std::string& fragment) {
  return text.find(fragment) != std::string::npos;
}

bool eventually(const std::function<bool()>& is_true) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (!is_true()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(1ms);
  }
  return true;
}

Gate::Gate(const pg::Stream& stream) {
  stream.add_callback([is_open = is_open_] {
    const auto deadline = std::chrono::steady_clock::now() + 10s;
    while (!*is_open) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("a gate was never opened");
      std::this_thread::sleep_for(200us);
    }
  });
}

bool is_sanitized() { return dlsym(RTLD_DEFAULT, "__sanitizer_get_heap_size") != nullptr; }

std::size_t peak_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  constexpr std::size_t bytes_per_kibibyte = 1024;
  return static_cast<std::size_t>(usage.ru_maxrss) * bytes_per_kibibyte;
}

bool memory_stayed_flat(std::size_t earlier_peak) {
  // 8 MiB: more than the allocator's own drift, and far less than these tests would leak.
  constexpr std::size_t allowed_growth = std::size_t{8} << 20;
  if (!is_sanitized()) return peak_memory_bytes() < earlier_peak + allowed_growth;
  report_skipped_part("its memory", "the sanitizer hides how much memory is in use");
  return true;
}

}  // namespace test
