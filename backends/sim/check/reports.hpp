#pragma once

#include <polygpu/checker.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <tuple>

namespace polygpu::sim::check {

using ReportKey = std::tuple<checker::Kind, std::uint64_t, std::uint64_t>;

/// Prints what `describe` returns, unless there has been a report with that identity.
void report(const ReportKey& key, const std::function<std::string()>& describe);
/// The same, but it waits for print_held_reports(), and may be withdrawn until then.
void defer_report(const ReportKey& key, const std::function<std::string()>& describe);
void withdraw_report(const ReportKey& key);
void print_deferred_reports();

void list_leaks_at_exit();

}  // namespace polygpu::sim::check
