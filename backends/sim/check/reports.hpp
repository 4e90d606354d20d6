#pragma once

#include <polygpu/checker.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <tuple>

namespace polygpu::sim::check {

using Identity = std::tuple<checker::Kind, std::uint64_t, std::uint64_t>;

/// Prints what `describe` returns, unless there has been a report with that identity.
void report(const Identity& identity, const std::function<std::string()>& describe);
/// The same, but it waits for print_held_reports(), and may be withdrawn until then.
void hold_report(const Identity& identity, const std::function<std::string()>& describe);
void withdraw_report(const Identity& identity);
void print_held_reports();

void list_leaks_at_exit();

}  // namespace polygpu::sim::check
