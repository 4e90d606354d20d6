// What the manual's shorter examples take for granted. Its whole programs do not see this file.
#pragma once

#include <cuda_runtime.h>

#include <polygpu/algorithms/reduce.hpp>
#include <polygpu/kernel.hpp>
#include <polygpu/native.hpp>
#include <polygpu/polygpu.hpp>

#include <cassert>
#include <cstdio>

namespace pg = polygpu;

extern pg::Device device;
extern pg::DeviceGroup group;
extern pg::Stream stream, other;
extern pg::DeviceBuffer<float> buffer, x, y;
extern pg::DistributedArray<float> array;
extern std::vector<float> host, a, b, c;
extern std::size_t m, n, k;
__global__ void scale(float* values);
void denoise(const pg::Stream& stream, pg::DeviceSpan<const float> input, pg::DeviceSpan<float> output,
             const pg::Chunk& chunk);
void classify(const pg::Stream& stream, pg::DeviceSpan<const float> input, pg::DeviceSpan<int> output,
              const pg::Chunk& chunk);

extern pg::NativeStream their_stream;
extern DLManagedTensor* their_tensor;
