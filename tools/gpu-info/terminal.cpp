#include "terminal.hpp"

#include <polygpu/units.hpp>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <sstream>

namespace {

constexpr std::size_t line_width = 80;

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string styled(const std::string& text, const std::string& style) {
  return is_terminal() && environment_variable("NO_COLOR").empty() ? "\033[" + style + 'm' + text + "\033[0m"
                                                                   : text;
}

struct Character {
  std::optional<char32_t> code;  ///< Absent for a byte that is not UTF-8.
  std::size_t bytes;
};

Character first_character(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  const auto bytes = static_cast<std::size_t>(std::countl_one(first));
  if (bytes == 0) return {first, 1};
  constexpr Character invalid{std::nullopt, 1};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return invalid;
  char32_t code = first & (0x7fU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    if (std::countl_one(static_cast<unsigned char>(next)) != 1) return invalid;
    code = code << 6 | (static_cast<unsigned char>(next) & 0x3fU);
  }
  constexpr std::array<char32_t, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  return code >= least_of_length.at(bytes) && code <= 0x10ffff ? Character{code, bytes} : invalid;
}

bool is_plain_character(char32_t code) {
  // Both sets of controls, the marks that break lines or turn the writing round, and what is no character.
  constexpr std::array<std::pair<char32_t, char32_t>, 7> barred{{{0, 0x1f},
                                                                 {0x7f, 0x9f},
                                                                 {0x200e, 0x200f},
                                                                 {0x2028, 0x202e},
                                                                 {0x2066, 0x2069},
                                                                 {0xd800, 0xdfff},
                                                                 {0xfffe, 0xffff}}};
  return std::ranges::none_of(barred,
                              [&](auto range) { return code >= range.first && code <= range.second; });
}

/// As many of the text's first bytes as are whole characters, up to `most`.
std::size_t whole_characters_within(std::string_view text, std::size_t most) {
  std::size_t bytes = 0;
  while (bytes < text.size() && bytes + first_character(text.substr(bytes)).bytes <= most)
    bytes += first_character(text.substr(bytes)).bytes;
  return bytes;
}

}  // namespace

bool is_terminal() { return isatty(STDOUT_FILENO) != 0 && environment_variable("TERM") != "dumb"; }

std::string coloured(const std::string& text, Colour colour) {
  return styled(text, std::to_string(static_cast<int>(colour)));
}

std::string shaded(const std::string& text, double fraction) {
  // From dark to light, in the terminal's palette of 256 colours.
  constexpr std::array blues{17, 18, 19, 25, 26, 32};
  constexpr const char* white_on_palette_colour = "97;48;5;";
  const auto step = static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) * (blues.size() - 1));
  return styled(text, white_on_palette_colour + std::to_string(blues.at(step)));
}

std::string printable(const std::string& text, std::size_t width) {
  std::vector<std::string> characters;
  for (std::string_view rest = text; !rest.empty();) {
    const auto [code, bytes] = first_character(rest);
    characters.emplace_back(code && is_plain_character(*code) ? rest.substr(0, bytes) : "?");
    rest.remove_prefix(bytes);
  }
  if (characters.size() <= width) return joined(characters, "");
  const std::string ellipsis = "...";
  characters.resize(width - ellipsis.size());
  return joined(characters, "") + ellipsis;
}

std::string joined(const std::vector<std::string>& parts, const char* separator) {
  std::string text;
  for (std::size_t at = 0; at < parts.size(); ++at) text += (at == 0 ? "" : separator) + parts[at];
  return text;
}

std::string format_megahertz(std::optional<double> hertz) {
  return hertz ? format_number(*hertz / 1e6, 0, " MHz") : "n/a";
}

std::string format_size(std::optional<std::size_t> bytes) {
  return bytes ? polygpu::format_bytes(*bytes) : "n/a";
}

std::string format_number(std::optional<double> value, int decimals, const char* unit) {
  std::array<char, 64> digits{"n/a"};
  if (value) std::snprintf(digits.data(), digits.size(), "%.*f%s", decimals, *value, unit);
  return digits.data();
}

std::string right_aligned(const std::string& text, std::size_t width) {
  return std::string(width - std::min(width, text.size()), ' ') + text;
}

void print_wrapped(const std::string& label, const std::string& text) {
  constexpr std::size_t least_room = 16;
  const std::size_t longest_word = std::max(line_width - 1, label.size() + least_room) - label.size();
  std::string line = label;
  std::istringstream words(printable(text));
  for (std::string word; words >> word;) {
    // A word that is longer than a line is put in pieces.
    while (!word.empty()) {
      const std::size_t piece = whole_characters_within(word, longest_word);
      const bool has_words = line.size() > label.size();
      if (has_words && line.size() + 1 + piece > line_width) {
        std::puts(line.c_str());
        line.assign(label.size(), ' ');
      }
      line += ' ' + word.substr(0, piece);
      word.erase(0, piece);
    }
  }
  std::puts(line.c_str());
}

void print_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size() - 1);
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  for (const auto& row : rows) {
    std::vector<std::string> cells;
    for (std::size_t column = 0; column < widths.size(); ++column)
      cells.push_back(right_aligned(row[column], widths[column]));
    print_wrapped(joined(cells, "  ") + ' ', row.back());
  }
}

void print_matrix(const std::vector<polygpu::Device>& devices,
                  const std::function<std::string(std::size_t, std::size_t)>& cell) {
  std::printf("from \\ to");
  for (const polygpu::Device to : devices) std::printf("%*d", static_cast<int>(cell_width), to.index());
  for (std::size_t from = 0; from < devices.size(); ++from) {
    std::printf("\n%9d", devices[from].index());
    for (std::size_t to = 0; to < devices.size(); ++to) std::fputs(cell(from, to).c_str(), stdout);
  }
  std::printf("\n");
}
