#include <polygpu/trace.hpp>

#include <algorithm>
#include <map>
#include <memory>

#include "commands.hpp"
#include "terminal.hpp"

namespace {

using Seconds = pg::Trace::Seconds;

std::optional<double> share(Seconds part, Seconds whole) {
  return whole > Seconds{} ? std::optional(part / whole) : std::nullopt;
}

std::string percent(std::optional<double> fraction) {
  return fraction ? format_number(100 * *fraction, 1, "%") : "n/a";
}

std::string milliseconds(Seconds time) { return format_number(time.count() * 1e3, 3, " ms"); }

void print_summary(const pg::TraceSummary& summary) {
  if (summary.devices.empty()) return void(std::puts("The timeline has no work on any device."));
  std::printf("%s from the first work to the last\n\n", milliseconds(summary.duration).c_str());
  std::printf("device %8s %15s %15s  %s\n", "busy", "computing", "copying", "copying hidden");
  for (const auto& [device, busy, computing, copying, hidden] : summary.devices) {
    std::printf("%6d %8s %15s %15s %15s\n", device, percent(share(busy, summary.duration)).c_str(),
                milliseconds(computing).c_str(), milliseconds(copying).c_str(),
                percent(share(hidden, copying)).c_str());
  }
  if (!summary.stalls.empty())
    std::printf("\nThe longest stalls:\n\ndevice %15s %15s  %s\n", "at", "for", "before");
  for (const auto& [device, start, length, before] : summary.stalls)
    std::printf("%6d %15s %15s  %s\n", device, milliseconds(start).c_str(), milliseconds(length).c_str(),
                printable(before, 40).c_str());
}

Json to_json(const pg::TraceSummary& summary, bool is_complete) {
  Json report{{"version", 1},
              {"complete", is_complete},
              {"seconds", summary.duration.count()},
              {"devices", Json::array()},
              {"stalls", Json::array()}};
  for (const auto& [device, busy, computing, copying, hidden] : summary.devices) {
    report["devices"].push_back({{"index", device},
                                 {"busy_share", or_null(share(busy, summary.duration))},
                                 {"compute_seconds", computing.count()},
                                 {"copy_seconds", copying.count()},
                                 {"hidden_copy_share", or_null(share(hidden, copying))}});
  }
  for (const auto& [device, start, length, before] : summary.stalls)
    report["stalls"].push_back({{"device", device},
                                {"start_seconds", start.count()},
                                {"seconds", length.count()},
                                {"before", before}});
  return report;
}

void print_svg(const pg::Trace& trace, Seconds duration) {
  constexpr int left = 130, width = 760, row_height = 22, top = 34, ticks = 5;
  std::map<std::pair<int, int>, int> rows;
  for (const pg::Trace::Work& work : trace.work) rows[{work.device, work.stream}];
  const int bottom = top + static_cast<int>(rows.size()) * row_height;
  std::printf(
      "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
      "font-size='12'>\n"
      "<rect width='100%%' height='100%%' fill='white'/>\n",
      left + width + 40, bottom + 24);
  const std::map<std::string, const char*> colours{
      {"compute", "#2a6fb0"}, {"upload", "#e08a1e"}, {"download", "#3f9b52"}, {"other copies", "#8a63b8"}};
  for (int x = left; const auto& [name, colour] : colours) {
    std::printf("<rect x='%d' y='8' width='12' height='12' fill='%s'/><text x='%d' y='18'>%s</text>\n", x,
                colour, x + 17, name.c_str());
    x += 110;
  }
  for (int y = top; auto& [track, row] : rows) {
    row = std::exchange(y, y + row_height);
    std::printf("<text x='6' y='%d'>device %d, stream %d</text>\n", row + 13, track.first, track.second);
  }
  for (int tick = 0; tick <= ticks; ++tick) {
    std::printf("<text x='%d' y='%d' text-anchor='middle'>%.4g ms</text>\n", left + width * tick / ticks,
                bottom + 14, duration.count() * 1e3 * tick / ticks);
  }
  for (const pg::Trace::Work& work : trace.work) {
    const auto pixels = [&](Seconds time) { return width * share(time, duration).value_or(0); };
    const std::string sort = work.kind == pg::Trace::Kind::compute ? "compute"
                             : colours.contains(work.name)         ? work.name
                                                                   : "other copies";
    std::printf("<rect x='%.1f' y='%d' width='%.1f' height='17' fill='%s'/>\n",
                left + pixels(work.start - trace.work[0].start), rows.at({work.device, work.stream}),
                std::max(0.3, pixels(work.end - work.start) - 0.5), colours.at(sort));
  }
  std::printf("</svg>\n");
}

}  // namespace

Action trace_command(Program& program) {
  struct Options {
    std::string path, range;
    bool as_svg = false;
  };
  const auto options = std::make_shared<Options>();
  program.operand("FILE", options->path, "What POLYGPU_TRACE named");
  program.option("--range", options->range, "Look at the last range of that name alone, such as matmul");
  program.flag("--svg", options->as_svg, "Print a picture");
  return [&program, options] {
    if (!program.was_given("FILE")) throw UsageError("name the timeline's file");
    if (options->as_svg && program.wants_json()) throw UsageError("give either --svg or --json");
    const pg::Trace trace = pg::read_trace(
        options->path, program.was_given("--range") ? std::optional(options->range) : std::nullopt);
    if (!trace.is_complete)
      std::fputs("gpu-info: the program was killed or is still running; this is what it has written\n",
                 stderr);
    const pg::TraceSummary summary = summarize(trace);
    if (program.wants_json()) {
      print_json(to_json(summary, trace.is_complete));
    } else {
      options->as_svg ? print_svg(trace, summary.duration) : print_summary(summary);
    }
    return 0;
  };
}
