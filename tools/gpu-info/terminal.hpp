// Text for people, in 80 columns.
#pragma once

#include <polygpu/device.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

/// Whether standard output is a terminal that understands escape sequences.
bool is_terminal();

/// The values are ANSI's codes for the text's colour.
enum class Colour : std::uint8_t { red = 31, green = 32, yellow = 33 };

/// Both leave the text alone, unless it goes to a terminal and NO_COLOR is unset.
std::string coloured(const std::string& text, Colour colour);
std::string shaded(const std::string& text, double fraction);

/// Valid UTF-8, with `?` for whatever could steer a terminal or break a file's format, and cut to so many
/// characters.
std::string printable(const std::string& text, std::size_t width = std::string::npos);
/// "n/a" for what is absent.
std::string format_number(std::optional<double> value, int decimals, const char* unit = "");
std::string format_megahertz(std::optional<double> hertz);
std::string format_size(std::optional<std::size_t> bytes);
template <class Integer>
std::string format_count(std::optional<Integer> count) {
  return count ? std::to_string(*count) : "n/a";
}
/// "a, b, c"
std::string joined(const std::vector<std::string>& parts, const char* separator = ", ");
std::string right_aligned(const std::string& text, std::size_t width);

/// `label`, and then the text, wrapped beneath its own beginning.
void print_wrapped(const std::string& label, const std::string& text);

/// Each column is as wide as it needs to be. The last is flush left and wraps, and the others are flush
/// right.
void print_table(const std::vector<std::vector<std::string>>& rows);

inline constexpr std::size_t cell_width = 8;
/// `cell` gives `cell_width` columns for the devices at two places.
void print_matrix(const std::vector<polygpu::Device>& devices,
                  const std::function<std::string(std::size_t, std::size_t)>& cell);
