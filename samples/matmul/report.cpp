#include "report.hpp"

#include <polygpu/error.hpp>
#include <polygpu/units.hpp>
#include <polygpu/version.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "common/json.hpp"
#include "common/program.hpp"

namespace pg = polygpu;

namespace {

std::string shape_text(std::size_t rows, std::size_t columns) {
  return std::to_string(rows) + " x " + std::to_string(columns);
}

double fraction(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<std::size_t>(whole, 1));
}

/// A multiplication and an addition for each term of each sum.
double gigaflops(const Outcome& outcome) {
  if (outcome.seconds == 0) return 0;  // The product is empty.
  return 2e-9 * static_cast<double>(outcome.rows) * static_cast<double>(outcome.columns) *
         static_cast<double>(outcome.depth) / outcome.seconds;
}

}  // namespace

void require_matching_shapes(const std::string& a_path, const pg::NpyReader& a, const std::string& b_path,
                             const pg::NpyReader& b) {
  if (a.columns() == b.rows()) return;
  throw std::runtime_error("the shapes do not match: " + a_path + " is " + shape_text(a.rows(), a.columns()) +
                           " and " + b_path + " is " + shape_text(b.rows(), b.columns()) +
                           ", but A needs as many columns as B has rows");
}

void require_weight_for_each(const pg::Distribution& weighted, std::size_t devices) {
  try {
    static_cast<void>(weighted.split(0, devices));
  } catch (const pg::Error& error) {
    throw UsageError(std::string("--weights: ") + error.what() + "; choose the devices with --gpu-devices");
  }
}

void require_room_for_random_matrices(std::size_t size, std::size_t ranks) {
  const double needed = 3.0 * sizeof(float) * static_cast<double>(size) * static_cast<double>(size) /
                        static_cast<double>(ranks);
  const auto present = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (needed <= static_cast<double>(present)) return;
  constexpr double eight_exbibytes = 0x1p63;  // up to which the conversion to size_t is safe
  const std::string amount =
      needed < eight_exbibytes ? pg::format_bytes(static_cast<std::size_t>(needed)) : "over 8 EiB";
  throw std::runtime_error("three matrices of " + shape_text(size, size) + " come to " + amount +
                           " for each process, but this machine has " + pg::format_bytes(present) +
                           " of host memory; give --host-memory-limit to multiply them all the same");
}

void print_as_table(const Outcome& outcome) {
  std::printf("%s times %s, %s, on the %s backend\n\n", shape_text(outcome.rows, outcome.depth).c_str(),
              shape_text(outcome.depth, outcome.columns).c_str(), outcome.type,
              std::string(pg::backend_name()).c_str());
  if (const auto [down, across] = outcome.grid; down * across > 1)
    std::printf("Each of %zu ranks has one device, in a grid of %zu x %zu.\n", down * across, down, across);
  std::printf("device %9s %7s %11s %11s  %s\n", "rows", "share", "uploaded", "from peers", "kernel");
  for (const auto& [index, name, work] : outcome.devices) {
    std::string kernel = work.kernel.empty() ? "-" : work.kernel;
    if (work.split_tile_products != 0) {
      kernel = "split precision for " + std::to_string(work.split_tile_products) + " of " +
               std::to_string(work.tile_products) + " tiles";
    }
    const double percent = 100 * fraction(work.rows, outcome.rows) *
                           (outcome.columns == 0 ? 1 : fraction(work.columns, outcome.columns));
    std::printf("%6d %9zu %6.1f%% %11s %11s  %s\n", index, work.rows, percent,
                pg::format_bytes(work.uploaded_bytes).c_str(),
                pg::format_bytes(work.bytes_from_peers).c_str(), kernel.c_str());
  }
  std::printf("\ntime   %.4f s, from host memory to host memory\n", outcome.seconds);
  std::printf("rate   %.1f GFLOP/s%s\n", gigaflops(outcome),
              pg::backend_name() == "sim" ? " (the CPU's: the devices are simulated)" : "");
  std::printf("error  %.1e against float64, sampled, relative to |A||B|\n", outcome.sampled_error);
  if (outcome.sampled_error_with_rounding != outcome.sampled_error)
    std::printf("       %.1e with the rounding of the input\n", outcome.sampled_error_with_rounding);
}

void print_as_json(const Outcome& outcome) {
  Json json{{"version", 1},
            {"backend", pg::backend_name()},
            {"ranks", outcome.grid.rows * outcome.grid.columns},
            {"grid", {outcome.grid.rows, outcome.grid.columns}},
            {"m", outcome.rows},
            {"n", outcome.columns},
            {"k", outcome.depth},
            {"dtype", outcome.type},
            {"seconds", outcome.seconds},
            {"gflops", gigaflops(outcome)},
            {"sampled_error", outcome.sampled_error},
            {"sampled_error_with_rounding", outcome.sampled_error_with_rounding},
            {"block_bytes", outcome.block_bytes},
            {"peak_resident_bytes", outcome.peak_resident_bytes}};
  for (const auto& [index, name, work] : outcome.devices) {
    json["rows_per_device"].push_back(work.rows);
    json["columns_per_device"].push_back(work.columns);
    json["devices"].push_back({{"index", index},
                               {"name", name},
                               {"kernel", work.kernel},
                               {"memory_bytes", work.memory_bytes},
                               {"uploaded_bytes", work.uploaded_bytes},
                               {"bytes_from_peers", work.bytes_from_peers},
                               {"tile_products", work.tile_products},
                               {"split_tile_products", work.split_tile_products}});
  }
  print_json(json);
}
