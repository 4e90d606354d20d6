// What the files of operations share.
#pragma once

#include <polygpu/copy.hpp>
#include <polygpu/graph.hpp>

#include <array>
#include <optional>
#include <variant>

#include "common/text.hpp"
#include "execution/executor.hpp"
#include "operations/catalogue.hpp"

namespace random_programs {

using polygpu::text::concat;

/// One row of a slice, in the memory of its buffer.
template <class Span>
Span row_of(const Span& whole_buffer, const Slice& slice, std::size_t row = 0) {
  return whole_buffer.subspan(slice.start_of(row), slice.width);
}

inline pg::DeviceSpan<Value> on_device(const Memory& memory) {
  return std::get<pg::DeviceSpan<Value>>(memory);
}

/// Copies slices of one row as ranges, and others as matrices. Each side is a span of a whole buffer.
template <class From, class To>
void copy_slice(const pg::Stream& stream, const From& from, const Slice& source, const To& to,
                const Slice& destination) {
  if (source.rows == 1) return pg::copy(stream, row_of(from, source), row_of(to, destination));
  const auto matrix_of = [](const auto& memory, const Slice& slice) {
    return pg::MatrixView<Value>(memory.subspan(slice.offset, slice.buffer.size - slice.offset), slice.rows,
                                 slice.width, pg::Layout::row_major, slice.pitch);
  };
  pg::copy<Value>(stream, matrix_of(from, source), matrix_of(to, destination));
}

inline void copy_between_buffers(const pg::Stream& stream, const Memory& from, const Slice& source,
                                 const Memory& to, const Slice& destination) {
  std::visit([&](const auto& one, const auto& other) { copy_slice(stream, one, source, other, destination); },
             from, to);
}

/// The address of a range that a lambda on `stream` will use.
inline Value* declare_use(const pg::Stream& stream, const Memory& memory, const Slice& slice) {
  return std::visit([&](const auto& span) { return row_of(span, slice).used_on(stream).data(); }, memory);
}

/// ROCm cannot run a graph that spans GPUs, so there the library refuses to capture one.
inline pg::Graph capture_or_skip(Executor& executor, const pg::Stream& origin,
                                 const std::function<void()>& enqueue) {
  try {
    return pg::Graph::capture(origin, enqueue);
  } catch (const pg::Error& error) {
    if (std::string_view(error.what()).find("must be on one GPU") == std::string_view::npos) throw;
    executor.skip();
  }
}

inline Choices::BufferTest other_than(const BufferName& taken) {
  return [taken](const BufferName& buffer) { return buffer.number != taken.number; };
}

}  // namespace random_programs
