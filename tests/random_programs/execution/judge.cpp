#include "execution/judge.hpp"

#include <polygpu/link.hpp>

#include <algorithm>
#include <string>

namespace random_programs {

Judge::Judge(const Machine& its_machine, std::vector<pg::Device> its_devices, Progress& its_progress)
    : machine(its_machine), devices(std::move(its_devices)), progress(its_progress) {
  if (machine.fault.kind != Fault::Kind::hang) return;
  // The deadline is so short that, on a busy host, any direct link may be taken for dead.
  for (std::size_t from = 0; from < devices.size(); ++from) {
    for (std::size_t to = 0; to < devices.size(); ++to) {
      if (from != to && pg::describe_link(devices[from], devices[to]).route == pg::Route::direct)
        links_that_may_time_out_.emplace(from, to);
    }
  }
}

bool Judge::may_time_out(const std::set<std::size_t>& among) const {
  return std::ranges::any_of(links_that_may_time_out_, [&](const auto& link) {
    return among.contains(link.first) && among.contains(link.second);
  });
}

bool Judge::explains(const pg::Error& error, bool is_at_risk) const {
  const Fault::Kind fault = machine.fault.kind;
  const bool names_a_link = std::string_view(error.what()).find("link") != std::string_view::npos;
  switch (error.kind()) {
    case pg::ErrorKind::device_lost: return fault == Fault::Kind::lose && is_at_risk;
    case pg::ErrorKind::timeout:
    case pg::ErrorKind::unsupported: return fault == Fault::Kind::hang && is_at_risk && names_a_link;
    case pg::ErrorKind::out_of_memory: {
      const bool is_first = progress.errors.at(static_cast<std::size_t>(error.kind())) == 1;
      return fault == Fault::Kind::fail_allocations ||
             (fault == Fault::Kind::fail_one_allocation && is_first);
    }
    default: return false;
  }
}

void Judge::examine(const pg::Error& error, bool is_at_risk) {
  ++progress.errors.at(static_cast<std::size_t>(error.kind()));
  if (!explains(error, is_at_risk))
    fail(Verdict::unexplained_error,
         std::string(is_at_risk ? "" : "work that was not at risk ") + "threw: " + error.what());
  note(std::string("      threw: ") + error.what());
}

}  // namespace random_programs
