#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cmath>
#include <cstring>

#include <langinfo.h>

#include "gpu-info/commands.hpp"
#include "gpu-info/terminal.hpp"
#include "gpu-info/watch/views.hpp"

namespace {

constexpr std::size_t readings_in_history = 15;

bool terminal_knows_utf8() {
  const locale_t users = newlocale(LC_CTYPE_MASK, "", nullptr);
  if (users == nullptr) return false;
  const bool knows = std::strcmp(nl_langinfo_l(CODESET, users), "UTF-8") == 0;
  freelocale(users);
  return knows;
}

/// A character for each reading, the higher the greater its share. One that is not reported is a space.
template <class Share>
std::string sparkline(const std::deque<pg::DeviceReading>& history, Share share_of) {
  using Levels = std::array<const char*, 8>;
  static const Levels levels = terminal_knows_utf8() ? Levels{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}
                                                     : Levels{"_", ".", "-", "~", "=", "+", "*", "#"};
  std::string line(readings_in_history - history.size(), ' ');
  for (const pg::DeviceReading& reading : history) {
    const std::optional<double> share = share_of(reading);
    line += share ? levels.at(static_cast<std::size_t>(
                        std::lround(std::clamp(*share, 0.0, 1.0) * (levels.size() - 1))))
                  : " ";
  }
  return line;
}

template <class Number>
std::optional<double> share_of_most(std::optional<Number> value, std::optional<Number> most) {
  if (!value || !most || *most == 0) return std::nullopt;
  return static_cast<double>(*value) / static_cast<double>(*most);
}

/// Power is drawn against the most in the history, and the temperature against 100 degrees.
std::string history_line(const std::deque<pg::DeviceReading>& history) {
  using Reading = const pg::DeviceReading&;
  const std::optional<double> hundred = 100;
  const auto most_watts = std::ranges::max(history, {}, &pg::DeviceReading::power_watts).power_watts;
  return " use " +
         sparkline(history, [&](Reading then) { return share_of_most(then.utilization_percent, hundred); }) +
         " mem " +
         sparkline(
             history,
             [](Reading then) { return share_of_most(then.memory_used_bytes, then.memory_total_bytes); }) +
         " C " +
         sparkline(history, [&](Reading then) { return share_of_most(then.temperature_celsius, hundred); }) +
         " W " +
         sparkline(history, [&](Reading then) { return share_of_most(then.power_watts, most_watts); });
}

/// Of the terminal, or SIZE_MAX if it does not say.
std::size_t terminal_rows() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 ? size.ws_row : SIZE_MAX;
}

}  // namespace

Screen::Screen(std::vector<pg::Device> devices) : devices_(std::move(devices)), histories_(devices_.size()) {}

void Screen::show_round() {
  for (std::size_t place = 0; place < devices_.size(); ++place) {
    History& history = histories_[place];
    history.push_back(pg::read_sensors(devices_[place]));
    if (history.size() > readings_in_history) history.pop_front();
  }
  if (lines_shown_ == 0)
    std::printf("device %5s %21s %6s %8s  %s\n", "use", "memory", "temp", "power", "name");
  // Moves the cursor up, erases from there on, and cuts lines that are too long, which would upset the count.
  if (lines_shown_ != 0 && is_terminal()) std::printf("\033[%zuF\033[J", lines_shown_);
  if (is_terminal()) std::printf("\033[?7l");
  const bool shows_history = is_terminal() && 2 * devices_.size() + 2 <= terminal_rows();
  for (std::size_t place = 0; place < devices_.size(); ++place) {
    constexpr std::size_t name_columns = 27;  // what is left of the line
    const pg::DeviceReading& now = histories_[place].back();
    std::printf("%6d %5s %9s / %9s %6s %8s  %s\n", devices_[place].index(),
                format_number(now.utilization_percent, 0, "%").c_str(),
                format_size(now.memory_used_bytes).c_str(), format_size(now.memory_total_bytes).c_str(),
                format_number(now.temperature_celsius, 0, " C").c_str(),
                format_number(now.power_watts, 0, " W").c_str(),
                printable(devices_[place].properties().name, name_columns).c_str());
    if (shows_history) std::printf("   %s\n", history_line(histories_[place]).c_str());
  }
  if (is_terminal()) std::printf("\033[?7h");
  lines_shown_ = devices_.size() * (shows_history ? 2 : 1);
}
