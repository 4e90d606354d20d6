// What the matmul sample tells its user: why it will not start, or how it went.
#pragma once

#include <polygpu/matmul.hpp>
#include <polygpu/npy.hpp>

#include <cstddef>
#include <limits>
#include <string>

void require_matching_shapes(const std::string& a_path, const polygpu::NpyReader& a,
                             const std::string& b_path, const polygpu::NpyReader& b);
void require_weight_for_each(const polygpu::Distribution& weighted, const polygpu::DeviceGroup& group);
/// Linux would grant the memory, and kill the process when it is touched.
void require_host_memory(std::size_t rows, std::size_t columns, std::size_t depth, std::size_t element_bytes);

struct Outcome {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t depth = 0;
  const char* type = "";
  polygpu::MatmulReport report{};
  double seconds = std::numeric_limits<double>::infinity();
  double sampled_error = 0;
};

void print_as_table(const polygpu::DeviceGroup& group, const Outcome& outcome);
void print_as_json(const polygpu::DeviceGroup& group, const Outcome& outcome);
