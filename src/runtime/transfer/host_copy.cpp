// One core copies only as fast as it has loads in flight, and its prefetcher keeps within a page. So these
// copies read several pages at once.
#include "runtime/transfer/host_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "seam/observation.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace polygpu::detail {
namespace {

constexpr std::size_t cache_line_bytes = 64;
// A shorter row would consist mostly of its unaligned ends, which cannot be written past the cache.
constexpr std::size_t min_row_bytes_past_cache = 1024;

void copy_through_cache(std::byte* to, const std::byte* from, std::size_t bytes) noexcept {
  // It copies a group of pages at a time, a line from each in turn, and prefetches the next group meanwhile.
  constexpr std::size_t pages_per_group = 8;
  constexpr std::size_t group = pages_per_group * host_page_bytes;
  constexpr int for_reading = 0;
  constexpr int into_second_level_cache = 2;
  std::size_t at = 0;
  // The loop is skipped under the checker, which sees only a real call of memcpy.
  for (; at + 2 * group <= bytes && !backend::is_checking; at += group) {
    for (std::size_t line = at; line < at + host_page_bytes; line += cache_line_bytes) {
      for (std::size_t place = line; place < line + group; place += host_page_bytes) {
        __builtin_prefetch(from + place + group, for_reading, into_second_level_cache);
        std::memcpy(to + place, from + place, cache_line_bytes);
      }
    }
  }
  std::memcpy(to + at, from + at, bytes - at);
}

#ifdef __SSE2__
/// Copies one cache line of each of several consecutive pages, with non-temporal stores.
template <std::size_t pages>
void copy_lines_past_cache(std::byte* to, const std::byte* from) noexcept {
  constexpr std::size_t parts = cache_line_bytes / sizeof(__m128i);
  const auto offset = [](std::size_t part) {
    return part / parts * host_page_bytes + part % parts * sizeof(__m128i);
  };
  __m128i values[pages * parts];
  for (std::size_t part = 0; part < pages * parts; ++part)
    values[part] = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + offset(part)));
  for (std::size_t part = 0; part < pages * parts; ++part)
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + offset(part)), values[part]);
}
#endif

// Non-temporal stores spare the memory bus the read that an ordinary store makes first.
void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes) noexcept {
#ifdef __SSE2__
  constexpr std::size_t pages = 4;  // A line of each fills the 16 vector registers.
  const std::size_t bytes_to_next_line = -reinterpret_cast<std::uintptr_t>(to) % cache_line_bytes;
  std::size_t at = std::min(bytes, bytes_to_next_line);
  std::memcpy(to, from, at);
  for (; at + pages * host_page_bytes <= bytes; at += pages * host_page_bytes) {
    for (std::size_t line = at; line < at + host_page_bytes; line += cache_line_bytes)
      copy_lines_past_cache<pages>(to + line, from + line);
  }
  for (; at + cache_line_bytes <= bytes; at += cache_line_bytes) copy_lines_past_cache<1>(to + at, from + at);
  std::memcpy(to + at, from + at, bytes - at);
#else
  std::memcpy(to, from, bytes);
#endif
}

}  // namespace

void copy_on_host(const Transfer& transfer, Stores stores) noexcept {
  const auto& [from, to] = transfer;
  const bool is_past_cache = stores == Stores::past_cache && from.row_bytes >= min_row_bytes_past_cache;
  const auto copy_row = is_past_cache ? copy_past_cache : copy_through_cache;
  for (std::size_t row = 0; row < from.rows; ++row)
    copy_row(to.data + row * to.pitch, from.data + row * from.pitch, from.row_bytes);
#ifdef __SSE2__
  if (is_past_cache) _mm_sfence();
#endif
}

}  // namespace polygpu::detail
