#include "sim/check/guesses.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <set>

namespace polygpu::sim::check {
namespace {

/// An instruction in one launch of a kernel, or anywhere on the host, whose epoch is given as 0.
struct Instruction {
  explicit Instruction(AccessRecord access)
      : epoch(history().epoch_of(access).is_on_host() ? 0 : history().segments[access.segment].epoch),
        site(Site{static_cast<std::uint32_t>(access.site)}) {}

  friend auto operator<=>(const Instruction&, const Instruction&) = default;

  std::uint32_t epoch;
  Site site;
};

struct KeptRace {
  MemoryAccess access;
  AccessRecord conflict;
  std::size_t occurrences = 0;
};

/// Owns the races that wait to be judged, and the evidence. Any thread may use it, holding `mutex`.
struct GuessJudge {
  std::mutex mutex;
  std::map<std::pair<Instruction, Instruction>, KeptRace> races;  ///< By the read and the write.
  std::map<Instruction, bool> always_guessed;  ///< For reads that a compare-and-swap has followed.
  std::set<Site> guessing_sites;               ///< In any launch.
  std::set<Site> compare_exchange_sites;
};

GuessJudge& guess_judge() {
  static GuessJudge& kept = *new GuessJudge;
  return kept;
}

/// Inlining and unrolling make many instructions of one line, and some of them may never need to swap.
bool shares_a_line(Site site, const std::set<Site>& others) {
  if (others.contains(site)) return true;
  return std::ranges::any_of(others, [&](Site other) { return describe(other) == describe(site); });
}

}  // namespace

void RecentReads::keep_last() {
  const Read& read = by_thread_[last_.thread][last_.site % reads_per_thread];
  if (read.address == last_address_) kept_[{static_cast<unsigned>(last_.thread), last_address_}] = read;
}

void RecentReads::begin_block() {
  count_before_block_ = count_;
  last_address_ = 0;
  kept_.clear();
}

std::vector<RecentReads::Read> RecentReads::take_reads_of(const MemoryAccess& word) {
  const auto thread = static_cast<unsigned>(word.record.thread);
  std::vector<Read> reads;
  const auto take = [&](Read& read) {
    const bool is_within =
        read.address >= word.address && read.address + read.bytes <= word.address + word.bytes;
    if (!is_within || read.number <= count_before_block_) return;
    const auto same = std::ranges::find(reads, read.address, &Read::address);
    if (same == reads.end()) {
      reads.push_back(read);
    } else if (same->number < read.number) {
      *same = read;
    }
    read = {};
  };
  std::ranges::for_each(by_thread_[thread], take);
  const auto first = kept_.lower_bound({thread, word.address});
  const auto end = kept_.lower_bound({thread, word.address + word.bytes});
  std::for_each(first, end, [&](auto& entry) { take(entry.second); });
  kept_.erase(first, end);
  return reads;
}

void RecentReads::note_compare_exchange(const MemoryAccess& access, Comparison comparison) {
  const std::vector<Read> reads = take_reads_of(access);
  if (reads.empty()) return;
  const std::scoped_lock lock(guess_judge().mutex);
  guess_judge().compare_exchange_sites.insert(Instruction(access.record).site);
  for (const Read& read : reads) {
    const auto equals = [&](const std::uint64_t& word) {
      return std::memcmp(reinterpret_cast<const std::byte*>(&read.chunk) + read.address % sizeof(Chunk),
                         reinterpret_cast<const std::byte*>(&word) + (read.address - access.address),
                         read.bytes) == 0;
    };
    // The value was noted just before the read, so the read may have had another if the word has changed.
    const bool is_guess = equals(comparison.guess) || !equals(comparison.found);
    AccessRecord record = access.record;
    record.site = read.site;
    const Instruction reader(record);
    guess_judge().always_guessed.try_emplace(reader, true).first->second &= is_guess;
    if (is_guess) guess_judge().guessing_sites.insert(reader.site);
  }
}

void report_race_unless_guess(const MemoryAccess& access, AccessRecord conflict) {
  const bool is_reading = access.record.kind() == AccessKind::read;
  const Instruction read(is_reading ? access.record : conflict);
  const Instruction write(is_reading ? conflict : access.record);
  const std::scoped_lock lock(guess_judge().mutex);
  ++guess_judge().races.try_emplace({read, write}, KeptRace{access, conflict}).first->second.occurrences;
}

void judge_guesses(Readers readers) {
  GuessJudge& judge = guess_judge();
  std::vector<KeptRace> guilty;
  std::unique_lock lock(judge.mutex);
  std::erase_if(judge.races, [&](const auto& entry) {
    const auto& [read, write] = entry.first;
    const bool is_due = read.epoch == 0 ? readers == Readers::also_the_host
                                        : history().is_sealed(history().epochs[read.epoch].first_segment);
    if (!is_due) return false;
    const auto evidence = judge.always_guessed.find(read);
    // Where no thread went on to swap, the read must be of the same loop as one that did.
    const bool is_forgiven = evidence != judge.always_guessed.end()
                                 ? evidence->second
                                 : judge.compare_exchange_sites.contains(write.site) &&
                                       shares_a_line(read.site, judge.guessing_sites);
    if (!is_forgiven) guilty.push_back(entry.second);
    return true;
  });
  lock.unlock();
  for (const auto& [access, conflict, occurrences] : guilty) {
    for (std::size_t count = 0; count < occurrences; ++count) report_race(access, conflict);
  }
}

}  // namespace polygpu::sim::check
