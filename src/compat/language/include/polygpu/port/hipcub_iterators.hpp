// The iterators of hipCUB that CUB 3 has dropped for Thrust's.
#pragma once

#include <polygpu/port/hipcub_on_cub.hpp>

#if CUB_VERSION < 300000
#include <cub/iterator/constant_input_iterator.cuh>
#include <cub/iterator/counting_input_iterator.cuh>
#include <cub/iterator/discard_output_iterator.cuh>
#include <cub/iterator/transform_input_iterator.cuh>
#else
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstddef>

namespace cub::polygpu_retired {

template <class Value, class Offset = std::ptrdiff_t>
using ConstantInputIterator = thrust::constant_iterator<Value>;

template <class Value, class Offset = std::ptrdiff_t>
using CountingInputIterator = thrust::counting_iterator<Value>;

template <class Offset = std::ptrdiff_t>
using DiscardOutputIterator = thrust::discard_iterator<>;

template <class Value, class Conversion, class Input, class Offset = std::ptrdiff_t>
using TransformInputIterator = thrust::transform_iterator<Conversion, Input, Value, Value>;

}  // namespace cub::polygpu_retired
#endif
