// printf, assert and clock in kernels.
#include "sim/kernel/printing.hpp"

#include <polygpu/sim/kernel.hpp>

#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>

#include "seam/observation.hpp"

namespace polygpu::sim {
namespace {

// A GPU would overwrite its oldest output instead.
constexpr std::size_t max_held_bytes = std::size_t{8} << 20;

struct Held {
  std::mutex mutex;
  std::string text;

  void flush() {
    std::fwrite(text.data(), 1, text.size(), stdout);
    text.clear();
  }
};

Held& held() {
  static Held& kept = *new Held;
  return kept;
}

}  // namespace

void flush_printed() {
  const std::scoped_lock lock(held().mutex);
  held().flush();
}

long long cycles() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

int print(const char* format, ...) {
  const backend::Unobserved unobserved;
  std::va_list arguments;
  va_start(arguments, format);
  char* text = nullptr;
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) return length;

  if (is_in_kernel()) {
    const std::scoped_lock lock(held().mutex);
    held().text.append(text, static_cast<std::size_t>(length));
    if (held().text.size() > max_held_bytes) held().flush();
  } else {
    std::fwrite(text, 1, static_cast<std::size_t>(length), stdout);
  }
  std::free(text);
  return length;
}

void assertion_failed(const char* assertion, const char* file, unsigned line, const char* function) {
  std::fprintf(stderr, "%s:%u: %s: ", file, line, function);
  if (is_in_kernel()) {
    std::fprintf(stderr, "block: [%u,%u,%u], thread: [%u,%u,%u] ", blockIdx.x, blockIdx.y, blockIdx.z,
                 threadIdx.x, threadIdx.y, threadIdx.z);
  }
  std::fprintf(stderr, "Assertion `%s` failed.\n", assertion);
  if (is_in_kernel()) fault(polygpuSimErrorAssert);
  std::abort();
}

}  // namespace polygpu::sim
