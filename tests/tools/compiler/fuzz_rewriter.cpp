// For libFuzzer, which .ci/run --full builds it with.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "compiler/rewrite/rewrite.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(bytes), size);
  const bool is_plain = text.find('<') == std::string_view::npos && text.find("__") == std::string_view::npos;
  if (polygpu::rewrite::for_simulator(text) != text && is_plain) std::abort();
  // Arithmetic is rewritten only after its markers have been declared.
  polygpu::rewrite::for_simulator("namespace polygpu::sim::alignment {}\n" + std::string(text));
  polygpu::rewrite::with_device_side(text.substr(0, size / 2), text.substr(size / 2));
  return 0;
}
