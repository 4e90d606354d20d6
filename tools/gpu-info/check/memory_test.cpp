#include <polygpu/error.hpp>
#include <polygpu/memory_pool.hpp>
#include <polygpu/units.hpp>

#include <algorithm>
#include <bit>

#include "gpu-info/check/long_test.hpp"
#include "gpu-info/check/speed_probe.hpp"
#include "gpu-info/commands.hpp"

namespace {

using pg::detail::TestPattern;
using MemoryChunks = std::vector<pg::DeviceBuffer<std::uint32_t>>;

// Chunks are powers of two, which the pool does not round up.
constexpr std::size_t largest_chunk_bytes = std::size_t{1} << 30;
// What a driver may want for itself while kernels run.
constexpr std::size_t bytes_left_to_driver = std::size_t{64} << 20;

MemoryChunks take_free_memory(const pg::Stream& stream, double share) {
  const pg::Device device = stream.device();
  device.memory_pool().trim();
  // An integrated GPU's free memory is the host's.
  if (device.properties().integrated) share /= 2;
  auto wanted = static_cast<std::size_t>(static_cast<double>(device.free_memory()) * share);
  if (!is_simulated()) wanted -= std::min(wanted, bytes_left_to_driver);
  const std::size_t smallest_chunk_bytes = is_simulated() ? 4 << 10 : 2 << 20;
  MemoryChunks chunks;
  for (std::size_t bytes = largest_chunk_bytes; bytes >= smallest_chunk_bytes; bytes /= 2) {
    try {
      for (; wanted >= bytes; wanted -= bytes) chunks.emplace_back(stream, bytes / sizeof(std::uint32_t));
    } catch (const pg::OutOfMemory&) {
      continue;  // The rest is in smaller pieces.
    }
  }
  if (chunks.empty()) throw TestFailure(Cause::not_tested, "none of its memory is free");
  return chunks;
}

/// Each comes with its inverse, so every bit has to hold both values, beside like and unlike neighbours.
std::vector<TestPattern> memory_patterns() {
  using enum TestPattern::Kind;
  const std::uint32_t passes = is_simulated() ? 1 : 8;
  std::vector<TestPattern> patterns;
  for (std::uint32_t pass = 0; pass < passes; ++pass) {
    for (TestPattern pattern :
         {TestPattern{hashed, pass << 16}, {constant, 0}, {constant, 0x55555555}, {walking_bit, pass}}) {
      patterns.push_back(pattern);
      pattern.is_inverted = true;
      patterns.push_back(pattern);
    }
  }
  return patterns;
}

/// No two chunks have the same hashed data, so two addresses that lead to one cell show.
TestPattern pattern_for_chunk(TestPattern pattern, std::size_t chunk) {
  if (pattern.kind == TestPattern::Kind::hashed) pattern.seed += static_cast<std::uint32_t>(chunk);
  return pattern;
}

std::string describe_wrong_words(const pg::detail::Mismatches& wrong, std::size_t chunk_start,
                                 std::size_t all_bytes) {
  std::array<char, 16> bits{};
  std::snprintf(bits.data(), bits.size(), "0x%08llx", wrong.bits);
  return std::to_string(wrong.words) + " word(s) did not read back as written, in the bits " + bits.data() +
         "; one is at byte " + std::to_string(chunk_start + wrong.last_index * sizeof(std::uint32_t)) +
         " of the " + pg::format_bytes(all_bytes) + " that were tested";
}

void test_memory(pg::Device device, double share, TestProgress& progress) {
  const pg::Stream stream(device);
  Tally tally(stream);
  MemoryChunks chunks = take_free_memory(stream, share);
  std::size_t all_bytes = 0;
  for (const auto& chunk : chunks) all_bytes += chunk.size_bytes();
  const std::vector<TestPattern> patterns = memory_patterns();
  const auto steps = static_cast<double>(2 * patterns.size() * chunks.size());
  const auto end_step = [&] {
    stream.synchronize();
    progress.fraction = progress.fraction + 1 / steps;
    return !was_interrupted();
  };
  const auto write = [&](std::size_t at, TestPattern pattern) {
    pg::detail::write_pattern(stream, chunks[at].data(), chunks[at].size(), pattern_for_chunk(pattern, at));
  };
  const auto read_back = [&](std::size_t at, TestPattern pattern) {
    pg::detail::check_pattern(stream, chunks[at].data(), chunks[at].size(), pattern_for_chunk(pattern, at),
                              tally.on_device());
    return tally.take();
  };
  // All is written before any is read, so that no cache can answer in the memory's place.
  for (const TestPattern pattern : patterns) {
    for (std::size_t at = 0; at < chunks.size(); ++at) {
      write(at, pattern);
      if (!end_step()) return;
    }
    for (std::size_t at = 0, start = 0; at < chunks.size(); start += chunks[at++].size_bytes()) {
      if (const auto wrong = read_back(at, pattern); wrong.words != 0) {
        write(at, pattern);
        const char* second_try = read_back(at, pattern).words != 0
                                     ? "; a second try failed too"
                                     : "; a second try was right, so the cores may be at fault instead";
        throw TestFailure(Cause::bad_memory, describe_wrong_words(wrong, start, all_bytes) + second_try);
      }
      if (!end_step()) return;
    }
    progress.is_under_load = true;
  }
  progress.is_under_load = false;
  progress.amount = all_bytes;
}

}  // namespace

LongTest memory_test(double share_of_free_memory) {
  return [share_of_free_memory](pg::Device device, TestProgress& progress) {
    test_memory(device, share_of_free_memory, progress);
    device.memory_pool().trim();
  };
}
