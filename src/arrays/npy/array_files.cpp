// Saves and loads an NdArray. Each process reads and writes its own shards' runs of the one file.
#include <polygpu/detail/nd_core.hpp>

#include <optional>

#include "arrays/nd/slabs.hpp"
#include "arrays/npy/elements.hpp"
#include "arrays/npy/team_file.hpp"
#include "support/errors.hpp"

namespace polygpu::detail {
namespace {

std::vector<std::size_t> extents_in_file(const GridShape& shape) {
  return {shape.extents.end() - shape.dimensions, shape.extents.end()};
}

void write_own_shards(const NdCore& array, const File& file, const std::string& preamble) {
  for (std::size_t place = 0; place < array.team().places(); ++place) {
    read_shard(array, place, array.grid().whole(), [&](std::size_t first, std::span<std::byte> run) {
      file.write_at(preamble.size() + first * array.element_bytes, run);
    });
  }
}

void read_own_shards(const NdCore& array, const std::string& path, NpyElement element) {
  try {
    const npy::InputFile file(path, npy::Content::any);
    const GridShape& shape = array.grid().shape();
    if (file.header.shape != extents_in_file(shape))
      throw FileError(text::concat("its shape is (", text::join(file.header.shape, ", "),
                                   "), but the array is ", shape.describe_extents()));
    npy::require_convertible(file, element);
    for (std::size_t place = 0; place < array.team().places(); ++place) {
      write_shard(array, place, array.grid().whole(), file.header.layout == Layout::row_major,
                  [&](std::size_t first, std::span<std::byte> run) {
                    npy::read_elements(file, first, element, run);
                  });
    }
  } catch (const FileError& problem) {
    npy::fail_to_read(path, problem);
  }
}

}  // namespace

void NdCore::save(const std::string& path, NpyElement element) const {
  team().refuse_capture("save");
  const std::string preamble =
      npy::make_preamble({npy::stored_type_of(element), Layout::row_major, extents_in_file(grid().shape())});
  write_file_together(
      team(), path, [&](const File& file) { file.write_at(0, std::as_bytes(std::span(preamble))); },
      [&](const File& file) { write_own_shards(*this, file, preamble); });
}

// By way of a second array, since a fault in the file may show only at its end, or on another rank.
void NdCore::load(const std::string& path, NpyElement element) {
  team().refuse_capture("load");
  std::optional<NdCore> loaded;
  team().succeed_together([&] {
    read_own_shards(loaded.emplace(decomposition, element_bytes, Contents::uninitialized), path, element);
  });
  if (loaded) copy_from(*loaded);
}

}  // namespace polygpu::detail
