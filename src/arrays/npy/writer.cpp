#include <polygpu/detail/whole_file.hpp>
#include <polygpu/npy.hpp>

#include "arrays/npy/header.hpp"
#include "runtime/device/operation.hpp"
#include "runtime/memory/regions.hpp"

namespace polygpu {
namespace {

void write_npy_contents(const detail::AppendBytes& append, const detail::RawMatrix& matrix) {
  const detail::npy::ElementType type{.kind = 'f', .bytes = matrix.element_bytes, .is_swapped = false};
  const std::string preamble =
      detail::npy::make_preamble({type, matrix.layout, {matrix.rows, matrix.columns}});
  append(preamble.data(), preamble.size());
  // Lines without gaps between them become one, and so take one write.
  const detail::Region lines = detail::Transfer{matrix.region(), matrix.region()}.flattened().from;
  for (std::size_t line = 0; line < lines.rows && lines.row_bytes != 0; ++line)
    append(lines.data + line * lines.pitch, lines.row_bytes);
}

void write_npy_file(const std::string& path, const detail::RawMatrix& matrix) {
  if (matrix.space == MemorySpace::device)
    detail::reject("cannot write ", path, ": the matrix is in device memory");
  detail::write_whole_file(path,
                           [&](const detail::AppendBytes& append) { write_npy_contents(append, matrix); });
}

}  // namespace

void write_npy(const std::string& path, const MatrixView<const float>& matrix) {
  write_npy_file(path, detail::Access::state(matrix));
}

void write_npy(const std::string& path, const MatrixView<const double>& matrix) {
  write_npy_file(path, detail::Access::state(matrix));
}

void require_writable(const std::string& path) { detail::require_writable_file(path); }

}  // namespace polygpu
