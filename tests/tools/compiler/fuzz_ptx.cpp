// For libFuzzer, which .ci/run --full builds it with.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "compiler/ptx/translation.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  namespace ptx = polygpu::ptx;
  const std::string text(reinterpret_cast<const char*>(bytes), size);
  ptx::translated(text, ptx::Target::amd);
  if (text.find(")ptx") != std::string::npos) return 0;

  // As the text of two statements, so that one may use the other's registers.
  const std::string statement =
      "asm(R\"ptx(" + text + R"text()ptx" : "=r"(a) : "r"(b), "l"(c), "f"(d), "n"(4), "h"(e));)text";
  const std::string before = "f {" + statement + statement + '}';
  const std::string after = ptx::translated(before, ptx::Target::simulator);
  const polygpu::source::Code code(after);
  if (std::ranges::count(after, '\n') != std::ranges::count(before, '\n') ||
      code[code.partner(code.size() - 1) - 1] != "f")
    std::abort();
  return 0;
}
