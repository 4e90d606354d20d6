// Each command adds its options to the program, and returns what it will do.
#pragma once

#include <polygpu/device.hpp>
#include <polygpu/link.hpp>

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "common/json.hpp"
#include "common/program.hpp"

namespace pg = polygpu;

/// Returns the exit status.
using Action = std::function<int()>;

Action list_command(Program& program);
Action topology_command(Program& program);
Action bandwidth_command(Program& program);
Action check_command(Program& program);
Action watch_command(Program& program);
Action trace_command(Program& program);

/// The chosen devices. If there is none it throws the reason, after printing `on_failure` with it under
/// --json.
std::vector<pg::Device> require_devices(const Program& program, Json on_failure);

/// With `version` and `backend`.
Json new_report();
Json to_json(const pg::Link& link);
Json to_json(pg::Device device);
/// Every link between two of the devices, row by row.
std::vector<pg::Link> links_among(const std::vector<pg::Device>& devices,
                                  pg::Link (*find)(pg::Device, pg::Device));
void print_link_matrix(const std::vector<pg::Device>& devices, const std::vector<pg::Link>& links);

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// An option in seconds, such as 0.5.
void seconds_option(Program& program, const std::string& name, std::chrono::nanoseconds& value,
                    const std::string& help);
