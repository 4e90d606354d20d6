#include <polygpu/units.hpp>

#include <array>
#include <cmath>

#include "common/text.hpp"
#include "support/errors.hpp"

namespace polygpu {

std::string format_bytes(std::size_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  constexpr double next_unit = 1024;
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  while (amount >= next_unit) {
    amount /= next_unit;
    ++unit;
  }
  const double to_one_decimal = std::round(amount * 10) / 10;
  return text::concat(to_one_decimal, ' ', units.at(unit));
}

std::size_t parse_bytes(std::string_view text) {
  if (const auto bytes = text::to_bytes(text::trim(text))) return *bytes;
  detail::reject('\'', text, "' is not a size such as 4096, 512MiB, 1.5GiB or 2GB");
}

}  // namespace polygpu
