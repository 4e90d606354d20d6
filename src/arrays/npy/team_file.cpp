#include "arrays/npy/team_file.hpp"

#include <optional>

namespace polygpu::detail {

void write_file_together(Team& team, const std::string& path, const WriteFile& begin,
                         const WriteFile& write) {
  if (team.is_in_one_process()) {
    return write_whole_file_in_any_order(path, [&](const File& file) {
      begin(file);
      write(file);
    });
  }

  std::optional<SharedFile> shared;
  team.succeed_together([&] {
    if (team.first_rank == 0) shared.emplace(path);
  });
  const std::string unfinished =
      team.all_gather(std::vector(team.places(), shared ? shared->unfinished_path() : "")).front();
  // Each shows that it can open the file, since `write` may wait for the others.
  team.succeed_together([&] {
    SharedFile::write_part(path, unfinished, [&](const File& file) {
      if (shared) begin(file);
    });
  });
  team.succeed_together([&] { SharedFile::write_part(path, unfinished, write); });
  team.succeed_together([&] {
    if (shared) shared->finish();
  });
}

}  // namespace polygpu::detail
