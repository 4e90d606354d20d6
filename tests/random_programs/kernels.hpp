// All of the programs' device code.
#pragma once

#include <polygpu/distributed_array.hpp>

#include "values.hpp"

namespace random_programs {

namespace pg = polygpu;
using Array = pg::DistributedArray<Value>;

void write_pattern(const pg::Stream& stream, pg::DeviceSpan<Value> to, Value salt);
/// to[i] = mix(to[i], from[i]), by a __global__ function that takes spans.
void mix_by_spans(const pg::Stream& stream, pg::DeviceSpan<const Value> from, pg::DeviceSpan<Value> to);
/// The same by a lambda, whose memory the library cannot see.
void mix_by_lambda(const pg::Stream& stream, const Value* from, Value* to, std::size_t size);
/// The same by transform().
void mix_arrays(const Array& from, Array& to);
/// Each element of `to` becomes mix() of those of `from` that are a halo's width above and below it.
void mix_neighbours(Array& from, Array& to, pg::Boundary boundary);
Value sum_of(const Array& array);

}  // namespace random_programs
