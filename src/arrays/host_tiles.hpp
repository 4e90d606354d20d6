#pragma once

#include <polygpu/matrix.hpp>
#include <polygpu/share.hpp>
#include <polygpu/stream.hpp>

#include <cstddef>
#include <vector>

namespace polygpu::detail {

/// Moves tiles between a host matrix and a device, where a tile has the host's layout and no gaps. Rows that
/// a cyclic distribution has scattered are packed on the host, since a copy for each would be far slower.
/// It owns the buffer for that packing and borrows the rest. It has no lock, so each thread makes its own.
class HostTiles {
 public:
  HostTiles(const RawMatrix& matrix, const Share& rows) : matrix_(matrix), rows_(rows) {}

  /// `places` are within the share of rows.
  void upload(const StreamAt& stream, Range places, Range columns, const RawMatrix& tile);
  void download(const StreamAt& stream, const RawMatrix& tile, Range places, Range columns);

 private:
  RawMatrix packed_like(const RawMatrix& tile);

  const RawMatrix& matrix_;
  const Share& rows_;
  std::vector<std::byte> packed_;
};

}  // namespace polygpu::detail
