// What every test case includes: Catch2, the API, the other helpers, and checks on errors, order and memory.
#pragma once

#include <polygpu/polygpu.hpp>

#include "catch.hpp"
#include "device_data.hpp"
#include "shell.hpp"
#include "test_case.hpp"

namespace pg = polygpu;
using namespace std::chrono_literals;

/// Checks that the statement throws an Error of that kind whose message holds `fragment`.
#define CHECK_FAILS(kind, fragment, ...)                                                          \
  CHECK(test::mismatch(pg::ErrorKind::kind, fragment, [&] { static_cast<void>(__VA_ARGS__); }) == \
        test::no_mismatch)

namespace test {

inline constexpr const char* no_mismatch = "";
/// `no_mismatch` if `action` throws as described, and otherwise what it did instead.
std::string mismatch(pg::ErrorKind kind, const std::string& fragment, const std::function<void()>& action);

bool contains(const std::string& text, const std::string& fragment);

/// Asks again and again until the answer is true, or for so long that it never will be.
bool eventually(const std::function<bool()>& is_true);

/// Holds a stream up from its construction until open(), or its destruction. It opens by itself after some
/// seconds, so that a wrong wait fails a test and does not hang it. The test's thread and the
/// stream's callback share nothing but the atomic flag.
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

/// Whether this is built with a sanitizer, which maps terabytes for itself.
bool is_sanitized();

/// The most that this process has had resident so far.
std::size_t peak_memory_bytes();
/// Whether the peak has hardly grown. Under a sanitizer, whose own memory grows, it reports a skip and is
/// true.
bool memory_stayed_flat(std::size_t earlier_peak);

}  // namespace test
