// Runs trials on edge and random values, and compares the results with a record of a GPU's. ported-intrinsics
// tries each of CUDA's intrinsics, and ported-ptx each instruction of inline PTX.
//
//   PROGRAM compare RECORD
//   PROGRAM write RECORD         makes a record, as gpu_record.txt was made
//   PROGRAM write-full RECORD    with every result, so that `compare` can show any that differs
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>

#include "results.cuh"

namespace intrinsics {
namespace {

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
  const auto words = allocate<unsigned>(scratch_words * sample_count);
  check(cudaMemcpy(device_samples.get(), samples.data(), sample_count * sizeof(Sample),
                   cudaMemcpyHostToDevice));
  check(cudaMemset(device_table.get(), 0, sizeof(Table)));
  launch_trials(device_samples.get(), device_table.get(), words.get());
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
    std::printf("usage: %s compare|write|write-full RECORD\n", arguments[0]);
    return 2;
  }

  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  // On older GPUs, CUDA computes with bfloat16 in other ways.
  if (properties.major < 9) {
    std::printf("skipped: %s: it needs compute capability 9.0\n", arguments[0]);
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
  std::printf("%s: %s\n", arguments[0], error.what());
  return 1;
}
