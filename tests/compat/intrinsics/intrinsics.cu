// Each of CUDA's intrinsics, on each sample.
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

}  // namespace

void launch_trials(const Sample* samples, Table* table, unsigned* words) {
  try_all<<<sample_count / block_size, block_size>>>(samples, table, words);
}

}  // namespace intrinsics
