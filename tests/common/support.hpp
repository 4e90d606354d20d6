#pragma once

#include <polygpu/polygpu.hpp>

#include "catch.hpp"

namespace pg = polygpu;
using namespace std::chrono_literals;

/// Ends the test, saying why, unless the condition holds.
#define SKIP_UNLESS(condition, need) \
  if (const bool is_met = (condition); !is_met) return test::report_skip(need)

#define NEEDS_DEVICES(count) \
  SKIP_UNLESS(pg::discover().devices.size() >= (count), "it needs " #count " device(s)")

/// Runs the rest of the test in a new process for each of the given environments ("A=1 B=2"), in place of
/// this one.
#define IN_ENVIRONMENTS(...) \
  if (!test::is_child()) return test::run_in_children({__VA_ARGS__})

/// The same, for environments that describe a simulated machine.
#define ON_SIMULATED(...)                                             \
  SKIP_UNLESS(pg::backend_name() == "sim", "it needs the simulator"); \
  IN_ENVIRONMENTS(__VA_ARGS__)

/// Checks that the statement throws an Error of that kind whose message holds `fragment`.
#define CHECK_FAILS(kind, fragment, ...)                                                          \
  CHECK(test::mismatch(pg::ErrorKind::kind, fragment, [&] { static_cast<void>(__VA_ARGS__); }) == \
        test::no_mismatch)

namespace test {

void report_skip(const std::string& need);
bool is_child();
/// Returns what it printed.
std::string run_in_child(const std::string& environment);
void run_in_children(const std::vector<std::string>& environments);
inline constexpr const char* no_mismatch = "";
/// `no_mismatch` if `action` throws as described, and otherwise what it did instead.
std::string mismatch(pg::ErrorKind kind, const std::string& fragment, const std::function<void()>& action);

bool contains(const std::string& text, const std::string& fragment);

struct Finished {
  int status;
  std::string out;
  std::string err;
};
/// Runs a shell command in an environment without the variables that choose devices, unless `inherit` is set.
Finished run(const std::string& command, bool inherit = false);
/// The path of a program that was built beside the tests, quoted for the shell.
std::string program(const std::string& name);

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] std::string write(const std::string& name, const std::string& content) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] std::ptrdiff_t entries() const;

 private:
  std::filesystem::path path_;
};

/// Holds a stream up from its construction until open(), or its destruction. It opens by itself after some
/// seconds, so that a wrong wait fails a test and does not hang it.
class Gate {
 public:
  explicit Gate(const pg::Stream& stream);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  void open() { *is_open_ = true; }

 private:
  std::shared_ptr<std::atomic<bool>> is_open_ = std::make_shared<std::atomic<bool>>(false);
};

inline pg::Device first_device() { return pg::Device::at(0); }
/// The first, where there is only one.
inline pg::Device last_device() { return pg::discover().devices.back(); }

std::size_t peak_memory_bytes();
/// Always, under a sanitizer, whose own memory grows; it says so.
bool memory_stayed_flat(std::size_t earlier_peak);

std::vector<int> random_ints(std::size_t count, unsigned seed = 1);
/// Below 1000, so that sums and products of them are exact.
std::vector<int> small_ints(std::size_t count, unsigned seed);

template <class T>
pg::DeviceBuffer<T> upload(const pg::Stream& stream, const std::vector<T>& values) {
  pg::DeviceBuffer<T> buffer(stream, values.size());
  pg::copy(stream, values, buffer);
  return buffer;
}

template <class Memory>
auto download(const pg::Stream& stream, const Memory& memory) {
  std::vector<std::remove_const_t<pg::detail::ElementOf<const Memory>>> values(memory.size());
  pg::copy(stream, memory, values);
  return values;
}

template <class T>
std::vector<T> gathered(const pg::DistributedArray<T>& array) {
  std::vector<T> values(array.size());
  array.gather(values);
  return values;
}

/// Like ==, but a failure does not print a million elements.
template <class One, class Other>
bool same(const One& one, const Other& other) {
  return one == other;
}

/// Ints in host, pinned or device memory, chosen at run time.
class Anywhere {
 public:
  Anywhere(pg::MemorySpace space, const pg::Stream& stream, const std::vector<int>& values);

  /// Calls `use` with a span of the right type.
  template <class Use>
  void visit(Use use) {
    if (space_ == pg::MemorySpace::host) return use(std::span(host_));
    if (space_ == pg::MemorySpace::pinned) return use(pinned_.span());
    use(on_device_.span());
  }
  std::vector<int> read();

 private:
  pg::MemorySpace space_;
  std::vector<int> host_;
  pg::PinnedBuffer<int> pinned_;
  pg::DeviceBuffer<int> on_device_;
};

/// Calls `check` for every pair of spaces, with streams of the first and the last device in every role.
void for_each_direction(
    const std::function<void(const pg::Stream& stream, pg::MemorySpace from, const pg::Stream& from_stream,
                             pg::MemorySpace to, const pg::Stream& to_stream)>& check);

}  // namespace test
