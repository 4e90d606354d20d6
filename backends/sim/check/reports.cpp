// Where reports go: to stderr, to tests, and into the exit status.
#include "sim/check/reports.hpp"

#include <unistd.h>

#include <cstdio>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "common/text.hpp"
#include "seam/observation.hpp"
#include "sim/check/actor.hpp"
#include "sim/check/findings.hpp"

namespace polygpu::sim::check {
namespace {

// The exit status of a program that has reports left. It is the thread sanitizer's.
constexpr int status_after_reports = 66;

/// Owns the reports that nobody has taken yet. Any thread may use it. `mutex` guards the four containers, and
/// is held while a report is worded and printed. `lists_leaks` is set once, when the machine is made.
struct Reports {
  std::mutex mutex;
  std::vector<checker::Report> made;
  std::map<ReportKey, std::size_t> places;  ///< Indices into `made`.
  std::map<ReportKey, checker::Report> deferred;
  std::set<ReportKey> withdrawn;   ///< Their kernels may still be running, and finding more of the same.
  std::atomic<pid_t> process = 0;  ///< That made them, and not a child of it.
  bool lists_leaks = false;
};

Reports& reports() {
  static Reports& kept = *new Reports;
  return kept;
}

/// Counts one more occurrence, if there is a report with that key. The caller holds the mutex, as for the
/// next two.
bool count_repeat(const ReportKey& key) {
  const auto place = reports().places.find(key);
  if (place == reports().places.end()) return false;
  ++reports().made[place->second].occurrences;
  return true;
}

checker::Report make_report(const ReportKey& key, const std::function<std::string()>& describe) {
  const checker::Kind kind = std::get<0>(key);
  reports().process = getpid();
  return {kind, text::concat("polygpu: ", checker::name_of(kind), ": ", describe()), 1};
}

void print(const ReportKey& key, const checker::Report& report) {
  reports().places[key] = reports().made.size();
  reports().made.push_back(report);
  std::fputs(report.text.c_str(), stderr);
}

// After the program's own exit handlers and destructors, which may still free memory, or find more.
[[gnu::destructor]] void conclude_at_exit() {
  const backend::Unobserved unobserved;
  if (reports().lists_leaks) {
    for (const checker::Leak& leak : checker::leaks()) std::fputs(leak.text.c_str(), stderr);
  }
  if (reports().process == 0 || reports().process == getpid()) judge_guesses(Readers::also_the_host);
  if (reports().process != getpid()) return;
  const std::vector<checker::Report> left = checker::take_reports();
  if (left.empty()) return;
  std::size_t occurrences = 0;
  for (const checker::Report& report : left) occurrences += report.occurrences;
  std::fflush(nullptr);
  std::fprintf(stderr, "polygpu's checker made %zu report(s), for %zu occurrence(s) in all\n", left.size(),
               occurrences);
  _exit(status_after_reports);
}

}  // namespace

void report(const ReportKey& key, const std::function<std::string()>& describe) {
  const std::scoped_lock lock(reports().mutex);
  if (!count_repeat(key)) print(key, make_report(key, describe));
}

void defer_report(const ReportKey& key, const std::function<std::string()>& describe) {
  const std::scoped_lock lock(reports().mutex);
  if (reports().withdrawn.contains(key) || count_repeat(key)) return;
  const auto deferred = reports().deferred.find(key);
  if (deferred != reports().deferred.end()) {
    ++deferred->second.occurrences;
  } else {
    reports().deferred.emplace(key, make_report(key, describe));
  }
}

void withdraw_report(const ReportKey& key) {
  const std::scoped_lock lock(reports().mutex);
  reports().deferred.erase(key);
  reports().withdrawn.insert(key);
}

bool has_deferred_reports() {
  const std::scoped_lock lock(reports().mutex);
  return !reports().deferred.empty() || !reports().withdrawn.empty();
}

void print_deferred_reports() {
  const std::scoped_lock lock(reports().mutex);
  for (const auto& [key, deferred] : std::exchange(reports().deferred, {})) print(key, deferred);
  reports().withdrawn.clear();
}

void list_leaks_at_exit() { reports().lists_leaks = true; }

}  // namespace polygpu::sim::check

namespace polygpu::checker {

using namespace sim::check;

bool is_enabled() noexcept { return true; }

std::vector<Report> take_reports() {
  const backend::Unobserved unobserved;
  Actor::current().finish_deferred();
  judge_guesses(Readers::also_the_host);
  print_deferred_reports();
  const std::scoped_lock lock(reports().mutex);
  reports().places.clear();
  return std::exchange(reports().made, {});
}

std::vector<Leak> leaks() {
  const backend::Unobserved unobserved;
  std::vector<Leak> found;
  for (const Region* region : live_regions()) {
    const bool is_allocation = region->space != Region::Space::variable &&
                               region->space != Region::Space::shared &&
                               reserved_bounds.contain(region->start);
    if (is_allocation) found.push_back({region->bytes, "polygpu: leak: " + describe(*region) + '\n'});
  }
  return found;
}

}  // namespace polygpu::checker
