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

constexpr std::size_t line_bytes = 64;
constexpr std::size_t page_bytes = 4096;

void copy_through_cache(std::byte* to, const std::byte* from, std::size_t bytes) noexcept {
  constexpr std::size_t group = 8 * page_bytes;
  std::size_t at = 0;
  // The checker sees only a real call of memcpy.
  for (; at + 2 * group <= bytes && !backend::is_checking; at += group) {
    for (std::size_t line = at; line < at + page_bytes; line += line_bytes) {
      for (std::size_t place = line; place < line + group; place += page_bytes) {
        __builtin_prefetch(from + place + group, 0, 2);
        std::memcpy(to + place, from + place, line_bytes);
      }
    }
  }
  std::memcpy(to + at, from + at, bytes - at);
}

#ifdef __SSE2__
/// Copies the line at one place in each of several pages.
template <std::size_t pages>
void stream_lines(std::byte* to, const std::byte* from) noexcept {
  constexpr std::size_t parts = line_bytes / sizeof(__m128i);
  const auto offset = [](std::size_t part) {
    return part / parts * page_bytes + part % parts * sizeof(__m128i);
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
  constexpr std::size_t pages = 4;
  std::size_t at = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line_bytes);
  std::memcpy(to, from, at);
  for (; at + pages * page_bytes <= bytes; at += pages * page_bytes) {
    for (std::size_t line = at; line < at + page_bytes; line += line_bytes)
      stream_lines<pages>(to + line, from + line);
  }
  for (; at + line_bytes <= bytes; at += line_bytes) stream_lines<1>(to + at, from + at);
  std::memcpy(to + at, from + at, bytes - at);
#else
  std::memcpy(to, from, bytes);
#endif
}

}  // namespace

void copy_on_host(const Transfer& transfer, Stores stores) noexcept {
  const auto& [from, to] = transfer;
  const bool streams = stores == Stores::past_cache && from.row_bytes >= 1024;
  const auto copy_row = streams ? copy_past_cache : copy_through_cache;
  for (std::size_t row = 0; row < from.rows; ++row)
    copy_row(to.data + row * to.pitch, from.data + row * from.pitch, from.row_bytes);
#ifdef __SSE2__
  if (streams) _mm_sfence();
#endif
}

}  // namespace polygpu::detail
