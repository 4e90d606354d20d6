#include <polygpu/error.hpp>

#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "terminal.hpp"

namespace {

/// A device that cannot start leaves its links untried.
pg::Link try_link(pg::Device from, pg::Device to) {
  try {
    return pg::probe_link(from, to);
  } catch (const pg::Error& error) {
    pg::Link link = pg::describe_link(from, to);
    link.reason = std::string("it could not be tried: ") + error.what();
    return link;
  }
}

void print_wiring(const std::vector<pg::Device>& devices) {
  std::printf("Links, each with its number of hops:\n\n");
  print_matrix(devices, [&](std::size_t from, std::size_t to) {
    return right_aligned(from == to ? "-" : wiring_label(pg::describe_wiring(devices[from], devices[to])),
                         cell_width);
  });
}

/// Escapes a text for a quoted label of Graphviz.
std::string dot_label(const std::string& text) {
  std::string label;
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') label += '\\';
    if (letter == '&') {
      label += "&amp;";
    } else {
      label += letter;
    }
  }
  return label;
}

/// Two directions that are alike share a line.
void print_dot(const std::vector<pg::Device>& devices, const std::vector<pg::Link>& links) {
  std::printf("digraph gpus {\n  layout=circo\n  node [shape=box]\n");
  for (const pg::Device device : devices)
    std::printf("  %d [label=\"%d\\n%s\"]\n", device.index(), device.index(),
                dot_label(device.properties().name).c_str());
  for (const pg::Link& link : links) {
    const bool is_mutual = std::ranges::any_of(links, [&](const pg::Link& back) {
      return back.from == link.to && back.to == link.from && back.route == link.route &&
             back.probed == link.probed;
    });
    if (is_mutual && link.from.index() > link.to.index()) continue;
    const bool is_staged = link.route == pg::Route::staged;
    std::printf("  %d -> %d [label=\"%s\"%s%s%s]\n", link.from.index(), link.to.index(),
                is_staged ? "staged" : wiring_label(pg::describe_wiring(link.from, link.to)).c_str(),
                is_mutual ? " dir=both" : "", is_staged ? " style=dashed" : "",
                is_staged && link.probed ? " color=red" : "");
  }
  std::printf("}\n");
}

}  // namespace

std::string wiring_label(const pg::Wiring& wiring) {
  if (wiring.interconnect == pg::Interconnect::same_gpu) return "same";
  return std::string(to_string(wiring.interconnect)) + (wiring.hops ? std::to_string(*wiring.hops) : "");
}

std::vector<pg::Link> links_among(const std::vector<pg::Device>& devices,
                                  pg::Link (*find)(pg::Device, pg::Device)) {
  std::vector<pg::Link> links;
  for (const pg::Device from : devices) {
    for (const pg::Device to : devices) {
      if (from != to) links.push_back(find(from, to));
    }
  }
  return links;
}

Json to_json(const pg::Link& link) {
  return {{"from", link.from.index()},
          {"to", link.to.index()},
          {"route", to_string(link.route)},
          {"probed", link.probed},
          {"reason", link.reason}};
}

// Each link is marked with a number for its reason, and the reasons follow.
void print_link_matrix(const std::vector<pg::Device>& devices, const std::vector<pg::Link>& links) {
  std::vector<std::string> reasons;
  auto next = links.begin();  // the cells are asked for in the order of links_among()
  std::printf("\nRoutes, each with the number of its reason:\n\n");
  print_matrix(devices, [&](std::size_t from, std::size_t to) {
    if (from == to) return right_aligned("-", cell_width);
    const pg::Link& link = *next++;
    auto reason = std::ranges::find(reasons, link.reason);
    if (reason == reasons.end()) reason = reasons.insert(reason, link.reason);
    std::string cell = right_aligned(
        std::string(to_string(link.route)) + std::to_string(reason - reasons.begin() + 1), cell_width);
    if (link.route == pg::Route::direct) return cell;
    return coloured(cell, link.probed ? Colour::red : Colour::yellow);
  });
  std::printf("\n");
  for (std::size_t index = 0; index < reasons.size(); ++index)
    print_wrapped(std::to_string(index + 1) + ':', reasons[index]);
}

Action topology_command(Program& program) {
  struct Options {
    bool as_dot = false;
    bool skips_probes = false;
  };
  const auto options = std::make_shared<Options>();
  program.flag("--dot", options->as_dot, "Print a graph for Graphviz");
  program.flag("--no-probe", options->skips_probes, "Try no link, and so start no device");
  return [&program, options] {
    if (options->as_dot && program.wants_json()) throw UsageError("give either --dot or --json");
    Json report = new_report();
    report["links"] = Json::array();
    report["devices"] = Json::array();
    const std::vector<pg::Device> devices = require_devices(program, report);
    const std::vector<pg::Link> links =
        links_among(devices, options->skips_probes ? pg::describe_link : try_link);
    if (program.wants_json()) {
      for (const pg::Device device : devices) report["devices"].push_back(to_json(device));
      for (const pg::Link& link : links) {
        const auto [interconnect, hops] = pg::describe_wiring(link.from, link.to);
        Json entry = to_json(link);
        entry["interconnect"] = to_string(interconnect);
        entry["hops"] = or_null(hops);
        report["links"].push_back(entry);
      }
      print_json(report);
    } else if (options->as_dot) {
      print_dot(devices, links);
    } else if (links.empty()) {
      std::puts("There is one device, and so no link.");
    } else {
      print_wiring(devices);
      print_link_matrix(devices, links);
    }
    return 0;
  };
}
