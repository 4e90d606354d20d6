#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>

namespace polygpu::sim::check {

/// Address space that costs memory only where it is touched. Ends the process if there is none.
std::byte* reserve_address_space(std::size_t bytes);
[[noreturn]] void give_up(const char* why);

/// Owns entries that never move or go, so that any thread may add one, or read one that it has the number of,
/// with no lock. Entry 0 is all zeros.
template <class Entry, std::uint32_t capacity>
class AppendOnlyTable {
 public:
  std::uint32_t add(const Entry& entry) {
    const std::uint32_t number = next_++;
    if (number >= capacity) give_up("the program has run for longer than the checker can count");
    new (entries_ + number) Entry(entry);
    return number;
  }
  Entry& operator[](std::uint32_t number) const noexcept { return entries_[number]; }

 private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): an entry may be a pointer
  Entry* entries_ = reinterpret_cast<Entry*>(reserve_address_space(sizeof(Entry) * capacity));
  std::atomic<std::uint32_t> next_ = 1;
};

}  // namespace polygpu::sim::check
