#include "runtime/trace/host_events.hpp"

#include <unistd.h>

#include "common/text.hpp"

namespace polygpu::detail::trace {

std::string HostEvents::fields(const char* category, const HostLabel& label, int thread, Time time) const {
  std::string json = text::concat(R"(,"cat":")", category, R"(","name":)", json_string(label.name),
                                  R"(,"pid":0,"tid":)", thread, R"(,"ts":)", trace_time(time - origin_));
  if (!label.details.empty()) json += text::concat(R"(,"args":{)", label.details.substr(1), '}');
  return json;
}

void HostEvents::add_range(const HostLabel& label, Time start) {
  const auto length = Time::clock::now() - start;
  file_.add(
      text::concat(R"("ph":"X")", fields("range", label, gettid(), start), R"(,"dur":)", trace_time(length)));
}

void HostEvents::add_moment(const char* category, const HostLabel& label) {
  file_.add(R"("ph":"i","s":"t")" + fields(category, label, gettid(), Time::clock::now()));
}

HostRange HostEvents::open(HostLabel label) {
  const HostRange range{++opened_};
  open_.emplace(range, OpenRange{std::move(label), gettid(), Time::clock::now()});
  return range;
}

void HostEvents::close(HostRange range, Nesting nesting) {
  const auto found = open_.extract(range);
  if (found.empty()) return;
  const auto& [label, thread, start] = found.mapped();
  if (nesting == Nesting::nested) return add_range(label, start);
  const std::string id = text::concat(R"(,"id":)", static_cast<std::uint64_t>(range));
  file_.add(R"("ph":"b")" + id + fields("range", label, thread, start));
  file_.add(R"("ph":"e")" + id + fields("range", {label.name}, gettid(), Time::clock::now()));
}

void HostEvents::close_all() {
  while (!open_.empty()) {
    open_.begin()->second.label.details += R"(,"unfinished":true)";
    close(open_.begin()->first, Nesting::overlapping);
  }
}

}  // namespace polygpu::detail::trace
