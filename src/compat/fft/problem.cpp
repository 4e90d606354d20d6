#include "compat/fft/problem.hpp"

#include <bit>

#include "compat/fft/calls.hpp"

namespace polygpu::port::fft {
namespace {

/// No count or offset of elements may pass this, so that none overflows when it is turned into bytes.
constexpr std::int64_t most_elements = std::int64_t{1} << 56;

std::int64_t bounded_product(std::int64_t one, std::int64_t other) {
  require(one <= most_elements / other, CUFFT_INVALID_SIZE, "the data is too large for any device");
  return one * other;
}

ElementType element_type(cudaDataType type) {
  switch (type) {
    case CUDA_R_16F:
    case CUDA_C_16F: return {Precision::float16, type == CUDA_C_16F};
    case CUDA_R_16BF:
    case CUDA_C_16BF: return {Precision::bfloat16, type == CUDA_C_16BF};
    case CUDA_R_32F:
    case CUDA_C_32F: return {Precision::float32, type == CUDA_C_32F};
    case CUDA_R_64F:
    case CUDA_C_64F: return {Precision::float64, type == CUDA_C_64F};
    default: throw Failure{CUFFT_INVALID_TYPE, nullptr};
  }
}

template <class Integer>
std::vector<std::int64_t> strides_of(Embedding<Integer> embedding, int rank, Integer batch) {
  require(embedding.stride > 0, CUFFT_INVALID_VALUE, "a stride must be positive");
  require(embedding.distance >= (batch > 1 ? 1 : 0), CUFFT_INVALID_VALUE, "a distance must be positive");
  std::vector<std::int64_t> strides{embedding.stride};
  for (int dimension = rank - 1; dimension > 0; --dimension) {  // The outermost length makes no stride.
    require(embedding.lengths[dimension] > 0, CUFFT_INVALID_SIZE);
    strides.push_back(bounded_product(strides.back(), embedding.lengths[dimension]));
  }
  strides.push_back(embedding.distance);
  return strides;
}

}  // namespace

std::size_t ElementType::bytes() const {
  const std::size_t part = precision == Precision::float64 ? 8 : precision == Precision::float32 ? 4 : 2;
  return is_complex ? 2 * part : part;
}

ElementTypes element_types(cufftType type) {
  switch (type) {
    case CUFFT_C2C: return {element_type(CUDA_C_32F), element_type(CUDA_C_32F)};
    case CUFFT_R2C: return {element_type(CUDA_R_32F), element_type(CUDA_C_32F)};
    case CUFFT_C2R: return {element_type(CUDA_C_32F), element_type(CUDA_R_32F)};
    case CUFFT_Z2Z: return {element_type(CUDA_C_64F), element_type(CUDA_C_64F)};
    case CUFFT_D2Z: return {element_type(CUDA_R_64F), element_type(CUDA_C_64F)};
    case CUFFT_Z2D: return {element_type(CUDA_C_64F), element_type(CUDA_R_64F)};
  }
  throw Failure{CUFFT_INVALID_TYPE, nullptr};
}

ElementTypes element_types(cudaDataType input, cudaDataType output, cudaDataType execution) {
  const ElementTypes types{element_type(input), element_type(output)};
  const Precision precision = element_type(execution).precision;
  require(types.input.precision == precision && types.output.precision == precision, CUFFT_INVALID_TYPE,
          "the three types must have one precision");
  require(types.input.is_complex || types.output.is_complex, CUFFT_INVALID_TYPE,
          "the input or the output must be complex");
  return types;
}

template <class Integer>
Problem::Problem(int rank, const Integer* lengths, Embedding<Integer> input, Embedding<Integer> output,
                 ElementTypes types, Integer batch)
    : types_(types), batch_(batch) {
  require(rank >= 1 && rank <= 3 && lengths != nullptr, CUFFT_INVALID_VALUE);
  require(batch > 0, CUFFT_INVALID_SIZE);
  const ElementType spectrum{types.input.precision, true};
  const bool has_16_bits =
      spectrum.precision == Precision::float16 || spectrum.precision == Precision::bfloat16;
  std::int64_t elements = batch;
  for (int dimension = rank - 1; dimension >= 0; --dimension) {
    const Integer length = lengths[dimension];
    require(length > 0, CUFFT_INVALID_SIZE);
    require(!has_16_bits || std::has_single_bit(static_cast<std::uint64_t>(length)), CUFFT_NOT_SUPPORTED,
            "with 16-bit numbers, each length must be a power of two");
    elements = bounded_product(elements, length);
    lengths_.push_back(length);
  }
  work_bytes_ = static_cast<std::size_t>(elements / lengths_[0] * spectrum_width()) * spectrum.bytes();

  require((input.lengths == nullptr) == (output.lengths == nullptr), CUFFT_INVALID_VALUE,
          "inembed and onembed must both be null, or neither");
  if (input.lengths == nullptr) return;
  input_strides_ = strides_of(input, rank, batch);
  output_strides_ = strides_of(output, rank, batch);
}

template Problem::Problem(int, const int*, Embedding<int>, Embedding<int>, ElementTypes, int);
template Problem::Problem(int, const long long*, Embedding<long long>, Embedding<long long>, ElementTypes,
                          long long);

sim::Axes Problem::input_axes(bool is_in_place) const {
  return axes(types_.input, input_strides_, is_in_place);
}

sim::Axes Problem::output_axes(bool is_in_place) const {
  return axes(types_.output, output_strides_, is_in_place);
}

sim::Axes Problem::axes(ElementType type, const std::vector<std::int64_t>& strides, bool is_in_place) const {
  sim::Axes result{{type.is_complex ? spectrum_width() : lengths_[0]}};
  // In place, a real row is padded, to leave room for its spectrum.
  std::int64_t stride = !type.is_complex && is_in_place ? 2 * spectrum_width() : result[0].count;
  for (std::size_t dimension = 1; dimension < lengths_.size(); ++dimension) {
    result.push_back({lengths_[dimension], stride});
    stride *= lengths_[dimension];
  }
  result.push_back({batch_, stride});
  for (std::size_t axis = 0; axis < strides.size(); ++axis) result[axis].stride = strides[axis];
  return result;
}

}  // namespace polygpu::port::fft
