#include <polygpu/error.hpp>
#include <polygpu/units.hpp>

#include <array>
#include <cmath>

#include "common/text.hpp"

namespace polygpu {

std::string format_bytes(std::size_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  while (amount >= 1024) {
    amount /= 1024;
    ++unit;
  }
  return text::concat(std::round(amount * 10) / 10, ' ', units.at(unit));
}

std::size_t parse_bytes(std::string_view text) {
  if (const auto bytes = text::to_bytes(text::trim(text))) return *bytes;
  throw Error(ErrorKind::invalid_argument,
              text::concat('\'', text, "' is not a size such as 4096, 512MiB, 1.5GiB or 2GB"));
}

}  // namespace polygpu
