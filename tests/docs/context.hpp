// What the manual's shorter examples take for granted.
#pragma once

#include <cuda_runtime.h>

#include <polygpu/kernel.hpp>
#include <polygpu/native.hpp>
#include <polygpu/polygpu.hpp>

namespace pg = polygpu;
using namespace std::chrono_literals;

extern pg::Device device, last_device;
extern pg::DeviceGroup group;
extern pg::Stream stream, other;
extern pg::DeviceBuffer<float> buffer, x, y, out, total, source, destination, from, to;
extern std::vector<float> host, a, b, c;
extern std::size_t m, n, k;
void classify(const pg::Stream& stream, pg::DeviceSpan<const float> input, pg::DeviceSpan<int> output,
              const pg::Chunk& chunk);
std::size_t reader(std::span<float> room);
void sink(std::span<const int> results, const pg::Chunk& chunk);

extern cudaStream_t compute, transfer;
extern pg::NativeStream their_stream;
extern DLManagedTensor* their_tensor;
extern int size, *values, *results;
__global__ void produce(int* values);
