#include "chart.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

namespace bench {
namespace {

constexpr int width = 760;
constexpr int row_height = 20;
constexpr int top = 56;

constexpr double axis_left = 170;
constexpr double axis_width = 540;

std::string escaped(const std::string& text) {
  std::string safe;
  for (const char letter : text)
    safe += letter == '<' ? "&lt;" : letter == '&' ? "&amp;" : std::string(1, letter);
  return safe;
}

}  // namespace

void print_chart(const Json& run) {
  struct Bar {
    std::string name;
    double speedup, target;
  };
  const std::string device = escaped(run.at("device"));
  std::vector<Bar> bars;
  for (const Json& result : run.at("results"))
    bars.push_back({escaped(result.at("name")), result.at("speedup"), result.at("target")});
  const int bottom = top + row_height * static_cast<int>(bars.size());

  // The axis is logarithmic, from 1/2 to the first power of two that holds every bar and every target.
  double largest = 2;
  for (const Bar& bar : bars) largest = std::max({largest, bar.speedup, bar.target});
  const int top_power = static_cast<int>(std::ceil(std::log2(largest)));
  const auto x_of = [&](double speedup) {
    return axis_left + axis_width * (std::log2(std::max(speedup, 0.5)) + 1) / (top_power + 1);
  };

  std::printf(
      "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
      "font-size='12'>\n",
      width, bottom + 12);
  std::printf("<rect width='100%%' height='100%%' fill='white'/>\n");
  std::printf(
      "<text x='10' y='20' font-size='14'>Speedup over each row's baseline on %s. Black marks are "
      "targets.</text>\n",
      device.c_str());
  for (int power = -1; power <= top_power; ++power) {
    const double tick = std::exp2(power);
    std::printf("<path d='M%.0f %dV%d' stroke='%s'/><text x='%.0f' y='%d' text-anchor='middle'>%g</text>\n",
                x_of(tick), top - 4, bottom, power == 0 ? "#555" : "#ddd", x_of(tick), top - 10, tick);
  }
  for (int y = top; const auto& [name, speedup, target] : bars) {
    std::printf("<text x='160' y='%d' text-anchor='end'>%s</text>", y + 13, name.c_str());
    std::printf("<path d='M%.0f %dH%.1f' stroke='%s' stroke-width='13'/>", x_of(0), y + 9, x_of(speedup),
                speedup >= target ? "#4c9be8" : "#e8804c");
    std::printf("<path d='M%.1f %dv17' stroke='black' stroke-width='2'/>", x_of(target), y);
    std::printf("<text x='%.0f' y='%d'>%.3g</text>\n", x_of(std::max({speedup, target, 1.0})) + 6, y + 13,
                speedup);
    y += row_height;
  }
  std::printf("</svg>\n");
}

}  // namespace bench
