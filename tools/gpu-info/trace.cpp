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
  if (summary.devices.empty()) {
    std::puts("The timeline has no work on any device.");
    return;
  }
  constexpr std::size_t name_columns = 40;  // what is left of the line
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
                printable(before, name_columns).c_str());
}

Json summary_json(const pg::TraceSummary& summary, const pg::Trace& trace, std::size_t unknown_events) {
  Json report{{"version", 1},
              {"complete", trace.is_complete},
              {"unknown_events", unknown_events},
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

/// The picture of a timeline, in pixels: a legend on top, a row for each stream, and the times beneath.
namespace svg {
constexpr int left = 130;   // where time 0 is, after the rows' names
constexpr int width = 760;  // of the whole duration
constexpr int right_margin = 40;
constexpr int top = 34;  // of the first row
constexpr int bottom_margin = 24;
constexpr int row_height = 22;
constexpr int row_text_baseline = 13;   // below the top of its row
constexpr int tick_text_baseline = 14;  // below the last row
constexpr int tick_intervals = 5;
constexpr int legend_entry_width = 110;
constexpr int legend_text_indent = 17;
constexpr int bar_height = 17;
constexpr double gap_between_bars = 0.5;
constexpr double min_bar_width = 0.3;
}  // namespace svg

/// Which entry of the legend a piece of work belongs to.
std::string legend_name_of(const pg::Trace::Work& work) {
  if (work.kind == pg::Trace::Kind::compute) return "compute";
  if (work.name == "compute" || work.name == "upload" || work.name == "download") return work.name;
  return "other copies";
}

void print_svg(const pg::Trace& trace, Seconds duration) {
  std::map<std::pair<int, int>, int> row_tops;  // by device and stream
  for (const pg::Trace::Work& work : trace.work) row_tops[{work.device, work.stream}] = 0;
  int bottom = svg::top;
  for (auto& [track, row_top] : row_tops) {
    row_top = bottom;
    bottom += svg::row_height;
  }
  std::printf(
      "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
      "font-size='12'>\n"
      "<rect width='100%%' height='100%%' fill='white'/>\n",
      svg::left + svg::width + svg::right_margin, bottom + svg::bottom_margin);
  const std::map<std::string, const char*> colours{
      {"compute", "#2a6fb0"}, {"upload", "#e08a1e"}, {"download", "#3f9b52"}, {"other copies", "#8a63b8"}};
  for (int x = svg::left; const auto& [name, colour] : colours) {
    std::printf("<rect x='%d' y='8' width='12' height='12' fill='%s'/><text x='%d' y='18'>%s</text>\n", x,
                colour, x + svg::legend_text_indent, name.c_str());
    x += svg::legend_entry_width;
  }
  for (const auto& [track, row_top] : row_tops) {
    const auto [device, stream] = track;
    std::printf("<text x='6' y='%d'>device %d, stream %d</text>\n", row_top + svg::row_text_baseline, device,
                stream);
  }
  for (int tick = 0; tick <= svg::tick_intervals; ++tick) {
    std::printf("<text x='%d' y='%d' text-anchor='middle'>%.4g ms</text>\n",
                svg::left + svg::width * tick / svg::tick_intervals, bottom + svg::tick_text_baseline,
                duration.count() * 1e3 * tick / svg::tick_intervals);
  }
  const auto pixels = [&](Seconds time) { return svg::width * share(time, duration).value_or(0); };
  for (const pg::Trace::Work& work : trace.work) {
    const double x = svg::left + pixels(work.start - trace.work[0].start);
    const double width = std::max(svg::min_bar_width, pixels(work.end - work.start) - svg::gap_between_bars);
    std::printf("<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s'/>\n", x,
                row_tops.at({work.device, work.stream}), width, svg::bar_height,
                colours.at(legend_name_of(work)));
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
    std::size_t unknown_events = 0;
    const pg::Trace trace = pg::read_trace(
        options->path, program.was_given("--range") ? std::optional(options->range) : std::nullopt,
        unknown_events);
    if (!trace.is_complete)
      std::fputs("gpu-info: the program was killed or is still running; this is what it has written\n",
                 stderr);
    if (unknown_events != 0) {
      std::fprintf(stderr, "gpu-info: left out %zu %s that this release does not know\n", unknown_events,
                   unknown_events == 1 ? "event" : "events");
    }
    const pg::TraceSummary summary = summarize(trace);
    if (program.wants_json()) {
      print_json(summary_json(summary, trace, unknown_events));
    } else if (options->as_svg) {
      print_svg(trace, summary.duration);
    } else {
      print_summary(summary);
    }
    return 0;
  };
}
