// Each form of inline PTX that is translated, on each sample. ../intrinsics/main.cu runs it.
#include "integers.cuh"
#include "matrices.cuh"
#include "memory.cuh"
#include "reals.cuh"
#include "syntax.cuh"
#include "warps.cuh"

namespace intrinsics {
namespace {

#ifndef POLYGPU_PORT_ON_HIP
__device__ void leave_unless(bool stays) {
  if (!stays) asm volatile("exit;");
}

/// The threads that have left write 0, and are not waited for.
__device__ void try_exit(Column& column, const Operands& given) {
  Column same_row = column;
  column.put("exit;", 0);
  leave_unless(given.count % 3 != 0);
  same_row.put("exit;", __syncthreads_count(1));
}
#endif

__global__ void __launch_bounds__(block_size) try_all(const Sample* samples, Table* table, unsigned* words) {
  extern __shared__ uint4 rows[];
  __shared__ unsigned slots[block_size];
  const auto index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const Operands given(samples[index]);
  Column column(table, index);
  try_integer_arithmetic(column, given);
  try_carries(column, given);
  try_bits(column, given);
  try_video(column, given);
  try_floats(column, given);
  try_narrow_floats(column, given);
  try_approximations(column, given);
  try_comparisons(column, given);
  try_conversions_to_integers(column, given);
  try_conversions_to_reals(column, given);
  try_literals_and_moves(column, given);
  try_bindings(column, given);

  const OwnMemory own{words + static_cast<std::ptrdiff_t>(index) * scratch_words,
                      reinterpret_cast<unsigned*>(rows + threadIdx.x)};
  try_loads_and_stores(column, given, own);
  try_read_only(column, given, samples);
  try_atomics(column, given, own);
  try_copies(column, given, own);

  try_special_registers(column, given);
  try_warps(column, given);
  try_barriers(column, given, slots);
  try_mbarriers(column, given, slots, samples + index);
  try_bulk_copy(column, given, own);
  try_matrix_moves(column, given, rows);
  try_products(column, given);
#ifndef POLYGPU_PORT_ON_HIP
  try_exit(column, given);
#endif
}

}  // namespace

void launch_trials(const Sample* samples, Table* table, unsigned* words) {
  try_all<<<sample_count / block_size, block_size, block_size * sizeof(uint4)>>>(samples, table, words);
}

}  // namespace intrinsics
