// Prints the checker's reports, each once. Any thread may call these.
#pragma once

#include <polygpu/checker.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <tuple>

namespace polygpu::sim::check {

/// Findings with one key are one report. The numbers stand for the accesses or the barriers that it names.
using ReportKey = std::tuple<checker::Kind, std::uint64_t, std::uint64_t>;

/// Prints what `describe` returns, unless there has been a report with that key.
void report(const ReportKey& key, const std::function<std::string()>& describe);
/// The same, but it waits for print_deferred_reports(), and may be withdrawn until then.
void defer_report(const ReportKey& key, const std::function<std::string()>& describe);
void withdraw_report(const ReportKey& key);
/// Whether print_deferred_reports() has anything to do.
[[nodiscard]] bool has_deferred_reports();
void print_deferred_reports();

void list_leaks_at_exit();

}  // namespace polygpu::sim::check
