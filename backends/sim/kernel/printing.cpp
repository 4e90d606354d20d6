// printf, assert and clock in kernels.
#include "sim/kernel/printing.hpp"

#include <polygpu/sim/kernel.hpp>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>

#include "seam/observation.hpp"

namespace polygpu::sim {
namespace {

// Beyond this much the buffer is written out early. A GPU would overwrite its oldest output instead.
constexpr std::size_t max_printf_buffer_bytes = std::size_t{8} << 20;

/// What kernels have printed and the host has not yet written out. Any thread may use it, holding `mutex`.
struct PrintfBuffer {
  std::mutex mutex;
  std::string text;

  void flush() {
    std::fwrite(text.data(), 1, text.size(), stdout);
    text.clear();
  }
};

PrintfBuffer& printf_buffer() {
  static PrintfBuffer& kept = *new PrintfBuffer;
  return kept;
}

}  // namespace

void flush_printed() {
  const std::scoped_lock lock(printf_buffer().mutex);
  printf_buffer().flush();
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
    const std::scoped_lock lock(printf_buffer().mutex);
    printf_buffer().text.append(text, static_cast<std::size_t>(length));
    if (printf_buffer().text.size() > max_printf_buffer_bytes) printf_buffer().flush();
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
