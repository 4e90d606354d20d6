// What the matmul sample tells its user: why it will not start, or how it went.
#pragma once

#include <polygpu/matmul_in_blocks.hpp>
#include <polygpu/npy.hpp>

#include <cstddef>
#include <string>
#include <vector>

void require_matching_shapes(const std::string& a_path, const polygpu::NpyReader& a,
                             const std::string& b_path, const polygpu::NpyReader& b);
void require_weight_for_each(const polygpu::Distribution& weighted, std::size_t devices);
/// A size with a digit too many would otherwise run for years.
void require_room_for_random_matrices(std::size_t size, std::size_t ranks);

/// How a product went. C is `rows` x `columns`, and `depth` is the length of each of its sums.
struct Outcome {
  struct DeviceLine {
    int index;
    std::string name;
    polygpu::BlockMatmulReport::DeviceWork work;
  };

  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t depth = 0;
  const char* type = "";
  polygpu::ProcessGrid grid{};
  std::vector<DeviceLine> devices{};  ///< With several ranks, one for each.
  std::size_t block_bytes = 0;        ///< Of host memory. Like the next four, it is the most of any rank.
  std::size_t peak_resident_bytes = 0;
  double seconds = 0;
  double sampled_error = 0;  ///< Against the input as it was multiplied.
  double sampled_error_with_rounding =
      0;  ///< Against the input as it was given, before any rounding to 16 bits.
};

void print_as_table(const Outcome& outcome);
void print_as_json(const Outcome& outcome);
