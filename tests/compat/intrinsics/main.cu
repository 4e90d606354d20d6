// Runs each of CUDA's intrinsics on edge and random values, and compares the results with a record of a
// GPU's.
//
//   ported-intrinsics compare RECORD
//   ported-intrinsics write RECORD         makes a record, as gpu_record.txt was made
//   ported-intrinsics write-full RECORD    with every result, so that `compare` can show any that differs
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>

#include "constants.cuh"
#include "integers.cuh"
#include "reals.cuh"

namespace intrinsics {
namespace {

__device__ void try_halves(Column& column, const Sample& sample, __half2* own_pair) {
  using One = __half;
  using Pair = __half2;
  using Other [[maybe_unused]] = __nv_bfloat16;
  const Arguments& given = sample.halves;
#define NAMED(before, after) before##half##after
#define CONSTANT_NAMED(name) name##_FP16
#define PAIR_OF_BOTH __half2half2
#include "narrow.inc"
}

__device__ void try_bfloat16s(Column& column, const Sample& sample, __nv_bfloat162* own_pair) {
  using One = __nv_bfloat16;
  using Pair = __nv_bfloat162;
  using Other [[maybe_unused]] = __half;
  const Arguments& given = sample.bfloat16s;
#define NAMED(before, after) before##bfloat16##after
#define CONSTANT_NAMED(name) name##_BF16
#define PAIR_OF_BOTH __bfloat162bfloat162
#include "narrow.inc"
}

constexpr int block_size = 64;

__global__ void __launch_bounds__(block_size) try_all(const Sample* samples, Table* table, unsigned* words) {
  const auto index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const Sample sample = samples[index];
  Column column(table, index);
  try_constants(column);
  try_words(column, sample.integers);
  try_packed(column, sample.integers);
  try_memory(column, sample.integers, reinterpret_cast<const unsigned*>(samples + index), words + index);
  column.set_prefix("float: ");
  try_float_library(column, sample.floats);
  try_float_intrinsics(column, sample.floats);
  column.set_prefix("double: ");
  try_double_library(column, sample.doubles);
  try_double_intrinsics(column, sample.doubles);
  column.set_prefix("half: ");
  try_halves(column, sample, reinterpret_cast<__half2*>(words + index));
  column.set_prefix("bfloat16: ");
  try_bfloat16s(column, sample, reinterpret_cast<__nv_bfloat162*>(words + sample_count + index));
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
auto allocate(std::size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return std::shared_ptr<T>(memory, [](T* own) { static_cast<void>(cudaFree(own)); });
}

std::unique_ptr<Table> run(const std::vector<Sample>& samples) {
  const auto device_samples = allocate<Sample>(sample_count);
  const auto device_table = allocate<Table>(1);
  const auto words = allocate<unsigned>(2 * sample_count);
  check(cudaMemcpy(device_samples.get(), samples.data(), sample_count * sizeof(Sample),
                   cudaMemcpyHostToDevice));
  check(cudaMemset(device_table.get(), 0, sizeof(Table)));
  try_all<<<sample_count / block_size, block_size>>>(device_samples.get(), device_table.get(), words.get());
  check(cudaGetLastError());
  auto table = std::make_unique<Table>();
  check(cudaMemcpy(table.get(), device_table.get(), sizeof(Table), cudaMemcpyDeviceToHost));
  if (table->row_count > most_rows) throw std::runtime_error("there are more rows than most_rows");
  return table;
}

std::string device_and_toolkit(const cudaDeviceProp& properties) {
  return std::string(properties.name) + ", CUDA " + std::to_string(CUDART_VERSION / 1000) + '.' +
         std::to_string(CUDART_VERSION % 1000 / 10);
}

}  // namespace
}  // namespace intrinsics

int main(int count, char** arguments) try {
  using namespace intrinsics;
  const std::string command = count == 3 ? arguments[1] : "";
  if (command != "compare" && command != "write" && command != "write-full") {
    std::puts("usage: ported-intrinsics compare|write|write-full RECORD");
    return 2;
  }

  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  // On older GPUs, CUDA computes with bfloat16 in other ways.
  if (properties.major < 9) {
    std::puts("skipped: compat/intrinsics: it needs compute capability 9.0");
    return 77;
  }

  const std::vector<Sample> samples = make_samples();
  const std::unique_ptr<Table> table = run(samples);
  std::vector<Row> rows;
  for (int i = 0; i < table->row_count; ++i) rows.push_back({table->headings[i], table->results[i]});
  if (command != "compare") {
    write_record(arguments[2], device_and_toolkit(properties), rows, command == "write-full");
    return 0;
  }
  const int differences = count_differences(arguments[2], rows, samples);
  std::printf("%d of %zu expressions differ from the record\n", differences, rows.size());
  return differences == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::printf("ported-intrinsics: %s\n", error.what());
  return 1;
}
