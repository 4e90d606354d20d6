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
Action processes_command(Program& program);
Action topology_command(Program& program);
Action bandwidth_command(Program& program);
Action collectives_command(Program& program);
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

/// "NVLink1"
std::string wiring_label(const pg::Wiring& wiring);

bool is_simulated();
/// On standard error, if the devices are simulated.
void mention_simulated_speeds();

/// An option in seconds, such as 0.5.
void seconds_option(Program& program, const std::string& name, std::chrono::nanoseconds& value,
                    const std::string& help);
/// An option for the size of a transfer, such as 64MiB.
void size_option(Program& program, const std::string& name, std::size_t& bytes, const std::string& help);
