// A compare-and-swap loop usually begins with a plain read of the word, as its first guess. That read races
// with other threads' atomics and does no harm, since a wrong guess only costs a turn of the loop. Nor does
// it where the thread sees that there is nothing to do, as in a loop for the maximum.
//
// So a race between a plain read and an atomic write is judged when the read's kernel has ended. The
// instruction is forgiven if threads gave what it read to their next compare-and-swap on the word, and none
// gave anything else.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "sim/check/findings.hpp"

namespace polygpu::sim::check {

/// What a compare-and-swap expected, and what it found.
struct Comparison {
  std::uint64_t guess, found;
};

/// Remembers the latest plain reads of an actor's threads, to tell which were guesses. The actor owns it; no
/// lock.
class RecentReads {
 public:
  explicit RecentReads(unsigned threads) : by_thread_(threads) {}

  /// For a plain read that is about to be made. Reading one word twice in a row counts as one read, as it
  /// would after optimizing, and so the record may be given the first one's site.
  void note(AccessRecord& read, std::uintptr_t address, std::size_t bytes) noexcept {
    if (address == last_address_ && read.thread == last_.thread) read.site = last_.site;
    last_address_ = address;
    last_ = read;
    if (bytes > sizeof(Chunk)) return;
    by_thread_[read.thread][read.site % reads_per_thread] = {address, chunk_at(address), ++count_, read.site,
                                                             bytes};
  }
  void note_other_access() noexcept { last_address_ = 0; }
  /// The read that was noted last races with an atomic, so it is remembered however many follow.
  void keep_last();
  void begin_block();

  /// Tells the judge which of the thread's reads were, or were not, this guess.
  void note_compare_exchange(const MemoryAccess& access, Comparison comparison);

 private:
  using Chunk [[gnu::may_alias]] = std::uint64_t;
  static constexpr std::size_t reads_per_thread = 8;

  struct Read {
    std::uintptr_t address;
    std::uint64_t chunk;  ///< The aligned bytes around it.
    std::uint64_t number : 42;
    std::uint64_t site : site_bits;
    std::uint64_t bytes : 4;
  };

  static std::uint64_t chunk_at(std::uintptr_t address) noexcept {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return __atomic_load_n(reinterpret_cast<const Chunk*>(address - address % sizeof(Chunk)),
                           __ATOMIC_RELAXED);
  }
  /// Forgets the thread's reads of the word, and returns the latest of each part of it.
  std::vector<Read> take_reads_of(const MemoryAccess& word);

  std::vector<std::array<Read, reads_per_thread>> by_thread_;
  std::map<std::pair<unsigned, std::uintptr_t>, Read> kept_;  ///< By thread and address.
  std::uint64_t count_ = 0;
  std::uint64_t count_before_block_ = 0;
  std::uintptr_t last_address_ = 0;
  AccessRecord last_;
};

/// Keeps a race between a plain read and an atomic write, of which either may be `access`, to be judged.
void report_race_unless_guess(const MemoryAccess& access, AccessRecord conflict);

enum class Readers : bool { ended_kernels, also_the_host };
/// Reports those of the kept races that these readers' guesses do not explain.
void judge_guesses(Readers readers);

}  // namespace polygpu::sim::check
