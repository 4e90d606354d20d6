// Writes a .npy file whose blocks come in any order.
#include <polygpu/npy.hpp>

#include <fcntl.h>
#include <sys/sendfile.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "arrays/npy/header.hpp"
#include "arrays/npy/team_file.hpp"
#include "support/errors.hpp"

namespace polygpu::detail {
namespace {

/// What a file of blocks is to be.
class BlockFile {
 public:
  BlockFile(const std::string& path, const NpyBlocks& blocks)
      : path_(path),
        blocks_(blocks),
        preamble_(npy::make_preamble({{.kind = 'f', .bytes = blocks.element_bytes, .is_swapped = false},
                                      Layout::row_major,
                                      {blocks.rows, blocks.columns}})) {
    constexpr std::size_t max_elements = std::size_t{1} << 48;
    if (blocks.rows != 0 && blocks.columns > max_elements / blocks.rows)
      reject("cannot write ", path, ": ", blocks.rows, " x ", blocks.columns,
             " is past the limit of 2^48 elements");
  }

  /// The space is taken now, so that a full disk shows before the work and not after it.
  void begin(const File& file) const {
    const auto bytes = static_cast<off_t>(offset_of(blocks_.rows, 0));
    const bool has_failed = fallocate(file.descriptor(), 0, 0, bytes) != 0;
    if (has_failed && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) fail_with_errno();
    file.write_at(0, std::as_bytes(std::span(preamble_)));
  }

  /// Returns the number of elements.
  [[nodiscard]] std::size_t write_all(const File& file) const {
    std::size_t written = 0;
    blocks_.produce([&](std::size_t row, std::size_t column, const RawMatrix& block) {
      try {
        write_block(file, row, column, block);
      } catch (const FileError& problem) {
        fail_to_write(path_, problem);
      }
      written += block.rows * block.columns;
    });
    return written;
  }

  void require_all_written(std::size_t written) const {
    if (written != blocks_.rows * blocks_.columns) {
      reject("cannot write ", path_, ": it has ", blocks_.rows * blocks_.columns,
             " elements, but the blocks had ", written);
    }
  }

 private:
  [[nodiscard]] std::size_t offset_of(std::size_t row, std::size_t column) const {
    return preamble_.size() + (row * blocks_.columns + column) * blocks_.element_bytes;
  }

  void write_block(const File& file, std::size_t row, std::size_t column, const RawMatrix& block) const {
    if (!block.is_row_major() || block.space == MemorySpace::device)
      reject("a block of ", path_, " must be in host memory, and row-major");
    const std::size_t rows = blocks_.rows;
    const std::size_t columns = blocks_.columns;
    if (row > rows || block.rows > rows - row || column > columns || block.columns > columns - column)
      reject("the block does not lie inside ", path_, ", which is ", rows, " x ", columns);
    const Region lines = block.region();
    if (lines.bytes() == 0) return;
    if (block.columns != columns || block.leading_dimension != columns) {
      for (std::size_t line = 0; line < lines.rows; ++line)
        file.write_at(offset_of(row + line, column), {lines.data + line * lines.pitch, lines.row_bytes});
      return;
    }
    // The disk starts on each piece at once, and so has little left to do when the file is complete.
    constexpr std::size_t piece_bytes = std::size_t{16} << 20;
    for (std::size_t done = 0; done < lines.bytes(); done += piece_bytes) {
      const std::size_t offset = offset_of(row, 0) + done;
      const std::size_t bytes = std::min(piece_bytes, lines.bytes() - done);
      file.write_at(offset, {lines.data + done, bytes});
      if (bytes == piece_bytes)
        sync_file_range(file.descriptor(), static_cast<off_t>(offset), static_cast<off_t>(bytes),
                        SYNC_FILE_RANGE_WRITE);
    }
  }

  const std::string& path_;
  const NpyBlocks& blocks_;
  std::string preamble_;
};

/// A pipe takes its bytes in order, so they wait in a temporary file until all have come.
void write_by_way_of_spool(const File& pipe, const WriteFile& write) {
  const File spool(std::filesystem::temp_directory_path(), O_RDWR | O_TMPFILE);
  write(spool);
  constexpr std::size_t most_at_once = std::size_t{1} << 30;
  for (ssize_t sent = 1; sent != 0;) {
    sent = sendfile(pipe.descriptor(), spool.descriptor(), nullptr, most_at_once);
    if (sent < 0 && errno != EINTR) fail_with_errno();
  }
}

}  // namespace

void write_npy_blocks(const std::string& path, const NpyBlocks& blocks) {
  const BlockFile contents(path, blocks);
  const auto write = [&](const File& file) {
    contents.begin(file);
    contents.require_all_written(contents.write_all(file));
  };
  write_whole_file_in_any_order(path, [&](const File& file) {
    if (lseek(file.descriptor(), 0, SEEK_CUR) < 0) return write_by_way_of_spool(file, write);
    write(file);
  });
}

void write_npy_blocks(const Communicator& ranks, const std::string& path, const NpyBlocks& blocks) {
  Team team(array_queues(ranks.group()), ranks);
  if (team.is_in_one_process()) return write_npy_blocks(path, blocks);
  team.require_agreement("writes", text::concat(blocks.rows, " x ", blocks.columns, " elements of ",
                                                blocks.element_bytes, " bytes"));
  const BlockFile contents(path, blocks);
  const auto write = [&](const File& file) {
    std::size_t own = 0;
    team.succeed_together([&] { own = contents.write_all(file); });
    const std::vector<std::size_t> all = team.all_gather(std::vector{own});
    contents.require_all_written(std::accumulate(all.begin(), all.end(), std::size_t{0}));
  };
  write_file_together(team, path, [&](const File& file) { contents.begin(file); }, write);
}

}  // namespace polygpu::detail
