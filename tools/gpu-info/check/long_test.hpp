// The levels that take a while: they show their progress, and stop early on Ctrl-C.
#pragma once

#include <polygpu/device.hpp>

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <string>
#include <vector>

/// From now on, the first SIGINT or SIGTERM only asks the check to stop. A second one ends the process.
void stop_cleanly_on_signals();
bool was_interrupted();

/// One device's test writes this on its own thread, and the main thread reads it.
struct TestProgress {
  std::atomic<double> fraction = 0;  ///< A test that leaves it unchanged for too long has hung.
  std::atomic<bool> is_under_load = false;
  std::atomic<std::uint64_t> amount = 0;  ///< Of the bytes or the products that have been verified.
  std::atomic<double> operations_per_second = 0;
};

/// It throws what it finds.
using LongTest = std::function<void(polygpu::Device, TestProgress&)>;

struct TestOutcome {
  std::uint64_t amount;
  double operations_per_second;
  std::exception_ptr failure;  ///< Null if the device has passed.
};

/// How work on several devices is arranged.
enum class Pace : std::uint8_t { in_turn, at_once };

struct LongTestOptions {
  std::string label;
  Pace pace;
  std::chrono::nanoseconds timeout;  ///< For one step of a test.
  /// Called now and then, on the calling thread, with the place of each device that is under load.
  std::function<void(std::size_t)> watch;
};

/// Returns the outcomes in the devices' order.
std::vector<TestOutcome> run_long_test(const std::vector<polygpu::Device>& devices, const LongTest& test,
                                       const LongTestOptions& options);

/// Fills so much of the free memory with patterns, and reads them back.
LongTest memory_test(double share_of_free_memory);
/// Multiplies matrices for so long, and verifies every product.
LongTest stress_test(std::chrono::nanoseconds duration);
