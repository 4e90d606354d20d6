#include "terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <iomanip>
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
  const std::string ellipsis = "...";
  std::string shown = text.size() <= width ? text : text.substr(0, width - ellipsis.size()) + ellipsis;
  constexpr unsigned char ascii_delete = 0x7f;
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' ' || byte == ascii_delete; }, '?');
  return shown;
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
  std::string line = label;
  std::istringstream words(printable(text));
  // A word that is longer than a line is read in pieces.
  const auto longest_word = static_cast<int>(line_width - label.size() - 1);
  for (std::string word; words >> std::setw(longest_word) >> word;) {
    const bool has_words = line.size() > label.size();
    if (has_words && line.size() + 1 + word.size() > line_width) {
      std::puts(line.c_str());
      line.assign(label.size(), ' ');
    }
    line += ' ' + word;
  }
  std::puts(line.c_str());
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
