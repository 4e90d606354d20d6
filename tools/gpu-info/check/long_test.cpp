#include "gpu-info/check/long_test.hpp"

#include <algorithm>
#include <csignal>
#include <memory>

#include "common/progress.hpp"
#include "gpu-info/check/detached.hpp"

namespace {

constexpr std::chrono::milliseconds time_between_glances{20};
constexpr std::chrono::milliseconds time_between_samples{250};
// Loading the vendor's BLAS from a slow disk is one step.
constexpr std::chrono::seconds least_patience{30};

std::atomic<bool> has_had_signal = false;

/// One device's test, as the main thread follows it.
struct TestRun {
  std::shared_ptr<TestProgress> progress = std::make_shared<TestProgress>();
  std::future<void> end;
  bool has_ended = false;
  std::exception_ptr failure;
  double last_fraction = 0;
  Clock::time_point last_change;

  void start(polygpu::Device device, const LongTest& test) {
    end = start_detached([device, test, own = progress] { test(device, *own); });
    last_change = Clock::now();
  }

  [[nodiscard]] bool is_running() const { return end.valid() && !has_ended; }

  void look_for_end(std::chrono::nanoseconds patience) {
    if (const double fraction = progress->fraction; fraction != last_fraction) {
      last_fraction = fraction;
      last_change = Clock::now();
    }
    const bool is_ready = end.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    if (!is_ready && Clock::now() < last_change + patience) return;
    has_ended = true;
    try {
      await_answer(end, last_change, patience);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  }
};

}  // namespace

void stop_cleanly_on_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { has_had_signal = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool was_interrupted() { return has_had_signal; }

std::vector<TestOutcome> run_long_test(const std::vector<polygpu::Device>& devices, const LongTest& test,
                                       const LongTestOptions& options) {
  const auto patience = std::max<std::chrono::nanoseconds>(options.timeout, least_patience);
  std::vector<TestRun> runs(devices.size());
  Progress progress(options.label);
  auto next_sample = Clock::now();
  for (std::size_t started = 0;; std::this_thread::sleep_for(time_between_glances)) {
    const auto is_any_running = [&] { return std::ranges::any_of(runs, &TestRun::is_running); };
    for (;
         started < runs.size() && !was_interrupted() && (options.pace == Pace::at_once || !is_any_running());
         ++started)
      runs[started].start(devices[started], test);
    if (!is_any_running()) break;

    const bool is_time_to_sample = Clock::now() >= next_sample;
    double done = 0;
    for (std::size_t place = 0; place < runs.size(); ++place) {
      TestRun& run = runs[place];
      if (run.is_running()) run.look_for_end(patience);
      if (run.is_running() && run.progress->is_under_load && is_time_to_sample) options.watch(place);
      done += run.has_ended ? 1 : std::min(run.last_fraction, 1.0);
    }
    if (is_time_to_sample) next_sample = Clock::now() + time_between_samples;
    progress.show(done / static_cast<double>(runs.size()));
  }
  std::vector<TestOutcome> outcomes;
  for (const TestRun& run : runs)
    outcomes.push_back({run.progress->amount, run.progress->operations_per_second, run.failure});
  return outcomes;
}
