// Kernels for the tests of the patterns.
#pragma once

#include <polygpu/polygpu.hpp>

namespace test {

void add_index(polygpu::DistributedArray<int>& array);
void subtract(polygpu::DistributedArray<int>& from, const polygpu::DistributedArray<int>& amounts);
long long sum(const polygpu::DistributedArray<int>& array);
/// So many counts are too large a result for each warp to have its own place in shared memory.
inline constexpr int remainders = 80;
std::vector<int> count_remainders(const polygpu::DistributedArray<int>& array);
/// The element `reach` rows up, less twice the one `reach` rows down, plus the row's number.
void differences(polygpu::DistributedArray<int>& input, polygpu::DistributedArray<int>& output,
                 polygpu::Boundary boundary, int reach);

}  // namespace test
