#include "sim/check/sites.hpp"

#include <array>
#include <map>
#include <mutex>
#include <vector>

namespace polygpu::sim::check {
namespace {

// Each thread caches this many sites, by their address in units of about the shortest call instruction.
constexpr std::size_t cached_sites = 256;
constexpr std::uintptr_t call_bytes = 4;

/// Owns one copy of each distinct stack, and numbers them from 1. Any thread may use it; mutex_ guards it.
class Stacks {
 public:
  std::uint32_t number_of(const Frames& frames) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = numbers_.try_emplace(frames, by_number_.size() + 1);
    if (is_new) by_number_.push_back(&entry->first);
    return entry->second;
  }
  Frames at(std::uint32_t number) {
    const std::scoped_lock lock(mutex_);
    return number != 0 ? *by_number_[number - 1] : Frames{};
  }

 private:
  std::mutex mutex_;
  std::map<Frames, std::uint32_t> numbers_;
  std::vector<const Frames*> by_number_;
};

Stacks& sites() {
  static Stacks& kept = *new Stacks;
  return kept;
}

Stacks& traces() {
  static Stacks& kept = *new Stacks;
  return kept;
}

}  // namespace

Site site_at(const void* return_address) {
  struct Cached {
    const void* address;
    Site site;
  };
  thread_local constinit std::array<Cached, cached_sites> cache{};
  Cached& cached = cache[reinterpret_cast<std::uintptr_t>(return_address) / call_bytes % cache.size()];
  if (cached.address != return_address) {
    const std::uint32_t number = return_address != nullptr ? sites().number_of({return_address}) : 0;
    cached = {return_address, Site{number >> site_bits == 0 ? number : 0}};
  }
  return cached.site;
}

Trace current_trace() { return Trace{traces().number_of(current_frames())}; }

const SourceLines& lines_at(Site site) {
  return source_lines_of(sites().at(static_cast<std::uint32_t>(site)));
}
const SourceLines& lines_at(Trace trace) {
  return source_lines_of(traces().at(static_cast<std::uint32_t>(trace)));
}

std::string describe(Site site) { return source_line_of(sites().at(static_cast<std::uint32_t>(site))); }
std::string describe(Trace trace) { return source_line_of(traces().at(static_cast<std::uint32_t>(trace))); }

}  // namespace polygpu::sim::check
