#include <polygpu/native.hpp>

#include <bitset>
#include <set>

#include "cases.hpp"
#include "support.hpp"

namespace {

using Kinds = std::set<std::string_view>;

Kinds kinds_reported() {
  for (int device = static_cast<int>(pg::discover().devices.size()); device-- > 0;) {
    polygpuSimSetDevice(device);
    polygpuSimDeviceSynchronize();
  }
  Kinds kinds;
  for (const pg::checker::Report& report : pg::checker::take_reports())
    kinds.insert(pg::checker::name_of(report.kind));
  return kinds;
}

void check_verdicts(const std::vector<test::Case>& family) {
  REQUIRE(!family.empty());
  for (const test::Case& program : family) {
    INFO(program.name);
    if (program.kind) {
      program.run(test::Form::wrong);
      CHECK(kinds_reported() == Kinds{pg::checker::name_of(*program.kind)});
    }
    program.run(test::Form::right);
    CHECK(kinds_reported().empty());
  }
}

/// Random copies between parts of a few buffers, with a plain transitive closure to say whether any two race.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : random_(seed) {
    for (std::size_t stream = 1; stream < streams_.size(); ++stream)
      polygpuSimStreamCreateWithFlags(&streams_.at(stream),
                                      is_blocking(stream) ? 0 : polygpuSimStreamNonBlocking);
    for (auto& event : events_)
      polygpuSimEventCreateWithFlags(&event, random_() % 2 == 0 ? polygpuSimEventDisableTiming : 0);
    polygpuSimMalloc(reinterpret_cast<void**>(&memory_), bytes);
    polygpuSimMemset(memory_, 0, bytes);
    polygpuSimDeviceSynchronize();
  }
  RandomProgram(const RandomProgram&) = delete;
  RandomProgram& operator=(const RandomProgram&) = delete;
  ~RandomProgram() {
    polygpuSimFree(memory_);
    for (auto* event : events_) polygpuSimEventDestroy(event);
    for (auto* stream : std::span(streams_).subspan(1)) polygpuSimStreamDestroy(stream);
  }

  void take_a_step() {
    const std::size_t stream = random_() % streams_.size();
    const std::size_t event = random_() % events_.size();
    switch (random_() % 8) {
      case 0:
      case 1:
        polygpuSimEventRecord(events_.at(event), streams_.at(stream));
        recorded_.at(event) = queue(stream);
        break;
      case 2:
      case 3:
        polygpuSimStreamWaitEvent(streams_.at(stream), events_.at(event), 0);
        if (recorded_.at(event)) queue(stream) |= *recorded_.at(event);
        break;
      case 4:
        polygpuSimEventSynchronize(events_.at(event));
        host_ |= recorded_.at(event).value_or(Copies{});
        break;
      default: copy(stream);
    }
  }

  bool has_race = false;

 private:
  static constexpr std::size_t bytes = 20000;
  using Copies = std::bitset<64>;
  struct Copy {
    std::size_t to, from, length;
  };

  static bool is_blocking(std::size_t stream) { return stream <= 2; }

  /// What comes before the stream's next operation.
  Copies& queue(std::size_t stream) {
    Copies& before = tails_.at(stream) |= host_;
    if (is_blocking(stream)) before |= stream == 0 ? tails_[1] | tails_[2] : tails_[0];
    return before;
  }

  void copy(std::size_t stream) {
    const std::size_t length = 1 + random_() % (random_() % 2 == 0 ? 9 : 5000);
    // Most read the same few bytes, so that many readers pile up.
    const Copy added{random_() % (bytes - length),
                     random_() % 3 == 0 ? random_() % (bytes - length) : random_() % 8, length};
    const auto overlap = [&](std::size_t ours, std::size_t theirs, std::size_t their_length) {
      return ours < theirs + their_length && theirs < ours + length;
    };
    if (overlap(added.to, added.from, length)) return;
    polygpuSimMemcpyAsync(memory_ + added.to, memory_ + added.from, length, polygpuSimMemcpyDeviceToDevice,
                          streams_.at(stream));
    Copies& before = queue(stream);
    for (std::size_t earlier = 0; earlier < copies_.size(); ++earlier) {
      const auto [to, from, its_length] = copies_[earlier];
      const bool conflicts = overlap(added.to, to, its_length) || overlap(added.to, from, its_length) ||
                             overlap(added.from, to, its_length);
      has_race = has_race || (conflicts && !before[earlier]);
    }
    before.set(copies_.size());
    copies_.push_back(added);
  }

  std::mt19937 random_;
  std::byte* memory_ = nullptr;
  std::array<polygpuSimStream_t, 6> streams_{};
  std::array<polygpuSimEvent_t, 2> events_{};
  std::array<Copies, 6> tails_{};
  std::array<std::optional<Copies>, 2> recorded_{};
  Copies host_;
  std::vector<Copy> copies_;
};

}  // namespace

#define UNDER_EACH_SCHEDULE() \
  IN_ENVIRONMENTS("", "POLYGPU_SIM=schedule=lazy,vendor=amd", "POLYGPU_SIM=schedule=random,devices=3,warp=64")

TEST_CASE("each wrong program is reported, and each right one is not", "[backends][check]") {
  UNDER_EACH_SCHEDULE();
  // The API's cases come last, since they leave peer access enabled.
  for (const auto& family :
       {test::runtime_cases(), test::kernel_cases(), test::flag_cases(), test::ptx_cases(),
        test::uninitialized_cases(), test::thread_cases(), test::api_cases()}) {
    check_verdicts(family);
  }
}

TEST_CASE("OpenMP's barriers, loops and tasks order accesses", "[backends][check]") {
  SKIP_UNLESS(!test::openmp_cases().empty(), "it needs OpenMP");
  UNDER_EACH_SCHEDULE();
  check_verdicts(test::openmp_cases());
}

TEST_CASE("random programs get the verdict of a reference model", "[backends][check]") {
  UNDER_EACH_SCHEDULE();
  std::array<int, 2> verdicts{};
  for (unsigned seed = 0; seed < 300; ++seed) {
    RandomProgram program(seed);
    for (unsigned step = 0; step < 5 + seed % 50; ++step) program.take_a_step();
    INFO("seed " << seed);
    CHECK(kinds_reported() == (program.has_race ? Kinds{"race"} : Kinds{}));
    ++verdicts.at(program.has_race ? 1 : 0);
  }
  CHECK(std::ranges::min(verdicts) > 30);
}

TEST_CASE("a report names both lines, folds its repeats, and ends the run with 66", "[backends][check]") {
  const test::Finished finished = test::run("POLYGPU_SIM=leaks=list " + test::program("missing-wait"));
  INFO(finished.err);
  CHECK(finished.status == 66);
  CHECK(finished.out == "done\n");
  CHECK(finished.err.starts_with("polygpu: race: "));
  CHECK(finished.err.find("polygpu: race:", 1) == std::string::npos);
  for (const char* part :
       {"kernel produce on stream 1 of device 0", "missing_wait.cu:4\n", "missing_wait.cu:16\n",
        "missing_wait.cu:17\n", "allocated at", "make stream 2 of device 0 wait for stream 1",
        "polygpu: leak: 4096 bytes of pinned memory"})
    CHECK(test::contains(finished.err, part));
}

TEST_CASE("leaks are listed on request, and fail nothing", "[backends][check]") {
  const pg::Stream stream(test::first_device());
  const std::size_t before = pg::checker::leaks().size();
  std::optional<pg::DeviceBuffer<char>> buffer(std::in_place, stream, 1234);
  CHECK(pg::checker::leaks().back().bytes == 1234);
  buffer.reset();
  CHECK(pg::checker::leaks().size() == before);
}

TEST_CASE("a matmul without one of its waits is reported", "[backends][check]") {
  const std::string arguments = " --size 200 --memory-limit 150KB --gpu-devices 0,1";
  CHECK(test::run(test::program("matmul") + arguments).status == 0);
  const test::Finished finished = test::run(test::program("matmul-without-a-wait") + arguments);
  CHECK(finished.status == 66);
  CHECK(test::contains(finished.err, "polygpu: race:"));
}

TEST_CASE("work that is still running when its device is lost is not reported", "[backends][check]") {
  ON_SIMULATED("POLYGPU_SIM=devices=1,schedule=threads");
  test::outlive_the_device();
  CHECK(kinds_reported().empty());
}

TEST_CASE("memory that a lost device has left unwritten is not reported", "[backends][check]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,lose=0@1,schedule=lazy");
  CHECK(test::read_the_first_result_on_a_peer());
  CHECK(kinds_reported().empty());
}
