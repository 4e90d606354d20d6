// What the matmul sample tells its user: why it will not start, or how it went.
#pragma once

#include <polygpu/matmul.hpp>
#include <polygpu/npy.hpp>

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

void require_matching_shapes(const std::string& a_path, const polygpu::NpyReader& a,
                             const std::string& b_path, const polygpu::NpyReader& b);
void require_weight_for_each(const polygpu::Distribution& weighted, std::size_t devices);
/// Linux would grant the memory, and kill the process when it is touched.
void require_host_memory(std::size_t rows, std::size_t columns, std::size_t depth, std::size_t element_bytes);

/// How a product went. C is `rows` x `columns`, and `depth` is the length of each of its sums.
struct Outcome {
  struct DeviceLine {
    int index;
    std::string name;
    polygpu::MatmulReport::DeviceWork work;
  };

  void describe_devices(const polygpu::DeviceGroup& group, const polygpu::MatmulReport& report);

  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t depth = 0;
  const char* type = "";
  std::size_t ranks = 1;
  std::vector<DeviceLine> devices{};  ///< With several ranks, one for each.
  double seconds = std::numeric_limits<double>::infinity();
  double sampled_error = 0;  ///< Against the input as it was multiplied.
  double sampled_error_with_rounding =
      0;  ///< Against the input as it was given, before any rounding to 16 bits.
};

void print_as_table(const Outcome& outcome);
void print_as_json(const Outcome& outcome);
