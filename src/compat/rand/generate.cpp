// The calls of the host API that make numbers.
#include <cstring>
#include <polygpu/half.hpp>
#include <polygpu/port/rand_narrow.hpp>
#include <vector>

#include "compat/rand/generator.hpp"
#include "compat/rand/status.hpp"
#include "sim/library_work.hpp"

namespace polygpu::port::random_numbers {
namespace {

struct Request {
  const char* routine;
  curandGenerator_t generator;
  std::size_t count;
};

template <class T>
using Fill = std::function<void(const Draw&, std::span<T>)>;

/// Has `fill` write the output, now or in the stream's order. A step of the offset gives `per_step` numbers.
template <class T>
curandStatus generate(Request request, T* output, std::size_t per_step, const Fill<T>& fill) {
  auto [routine, generator, count] = request;
  if (count == 0) return CURAND_STATUS_SUCCESS;
  if (count > PTRDIFF_MAX / sizeof(T)) {
    return refuse(routine, "no array has that many elements", CURAND_STATUS_OUT_OF_RANGE);
  }
  if (generator->is_on_host && output == nullptr) return refuse_null(routine);

  const Draw draw = generator->reserve((count + per_step - 1) / per_step);
  if (generator->is_on_host) {
    std::vector<T> numbers(count);
    fill(draw, numbers);
    std::memcpy(output, numbers.data(), count * sizeof(T));  // which the checker sees
    return CURAND_STATUS_SUCCESS;
  }
  const std::span<T> values(output, count);
  const cudaError_t error =
      sim::enqueue(generator->stream,
                   {routine, {sim::writes("outputPtr", output, {{static_cast<std::int64_t>(count)}})}, [=] {
                      fill(draw, values);
                    }});
  return error == cudaSuccess ? CURAND_STATUS_SUCCESS : CURAND_STATUS_LAUNCH_FAILURE;
}

enum class Grouping : std::uint8_t { single, normal_pairs };

/// The same for whole points of a quasirandom generator, and whole pairs of normal numbers.
template <class T, class Body>
curandStatus generate_whole_steps(Request request, T* output, Grouping grouping, Body fill) {
  if (request.generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  const bool is_in_pairs =
      grouping == Grouping::normal_pairs && request.generator->family.takes_normals_in_pairs;
  const std::size_t per_step = is_in_pairs ? 2 : request.generator->options.dimensions;
  if (request.count % per_step != 0) return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
  return without_exceptions([&] { return generate<T>(request, output, per_step, fill); });
}

template <class Word>
curandStatus generate_bits(Request request, Word* output) {
  if (request.generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  if (request.count != 0 && request.generator->family.has_64_bits != (sizeof(Word) == 8)) {
    return CURAND_STATUS_TYPE_ERROR;
  }
  return generate_whole_steps(request, output, Grouping::single,
                              [](const Draw& draw, std::span<Word> values) { draw(Bits<Word>{values}); });
}

/// Draws `Wide` numbers of a kind, and makes each into an element of the output.
template <template <class> class Kind, class Wide, class T, class Convert>
curandStatus generate_converted(Request request, T* output, Grouping grouping, Convert convert) {
  return generate_whole_steps(request, output, grouping, [=](const Draw& draw, std::span<T> values) {
    if constexpr (std::is_same_v<Wide, T>) {
      draw(Kind<T>{values});
      for (T& value : values) value = convert(value);
    } else {
      std::vector<Wide> wide(values.size());
      draw(Kind<Wide>{wide});
      for (std::size_t i = 0; i < wide.size(); ++i) values[i] = static_cast<T>(convert(wide[i]));
    }
  });
}

template <class Real, class T>
curandStatus generate_normals(Request request, T* output, Real mean, Real stddev) {
  return generate_converted<Normals, Real>(request, output, Grouping::normal_pairs,
                                           [=](Real normal) { return mean + stddev * normal; });
}

template <class Real, class T>
curandStatus generate_log_normals(Request request, T* output, Real mean, Real stddev) {
  return generate_converted<Normals, Real>(request, output, Grouping::normal_pairs, [=](Real normal) {
    return LogNormal<Real>{mean, stddev}.of(normal);
  });
}

/// The upper bits of each word, which are the ones that a quasirandom generator spreads evenly.
template <class T>
curandStatus generate_narrow_bits(Request request, T* output) {
  return generate_converted<Bits, unsigned>(request, output, Grouping::single,
                                            [](unsigned word) { return word >> (32 - 8 * sizeof(T)); });
}

}  // namespace

curandStatus_t generate_chars(curandGenerator_t generator, unsigned char* output, size_t count) {
  return generate_narrow_bits({"hiprandGenerateChar", generator, count}, output);
}

curandStatus_t generate_shorts(curandGenerator_t generator, unsigned short* output, size_t count) {
  return generate_narrow_bits({"hiprandGenerateShort", generator, count}, output);
}

curandStatus_t generate_uniform_halves(curandGenerator_t generator, Half* output, size_t count) {
  constexpr float smallest_half = 0x1p-24F;
  return generate_converted<Uniforms, float>(
      {"hiprandGenerateUniformHalf", generator, count}, output, Grouping::single,
      [=](float uniform) { return std::max(uniform, +smallest_half); });
}

curandStatus_t generate_normal_halves(curandGenerator_t generator, Half* output, size_t count, float mean,
                                      float stddev) {
  return generate_normals({"hiprandGenerateNormalHalf", generator, count}, output, mean, stddev);
}

curandStatus_t generate_log_normal_halves(curandGenerator_t generator, Half* output, size_t count, float mean,
                                          float stddev) {
  return generate_log_normals({"hiprandGenerateLogNormalHalf", generator, count}, output, mean, stddev);
}

}  // namespace polygpu::port::random_numbers

namespace polygpu::port::rand {

using namespace random_numbers;

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* output, size_t count) {
  return generate_bits({__func__, generator, count}, output);
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* output, size_t count) {
  return generate_bits({__func__, generator, count}, output);
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* output, size_t count) {
  return generate_converted<Uniforms, float>({__func__, generator, count}, output, Grouping::single,
                                             std::identity{});
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* output, size_t count) {
  return generate_converted<Uniforms, double>({__func__, generator, count}, output, Grouping::single,
                                              std::identity{});
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* output, size_t count, float mean,
                                    float stddev) {
  return generate_normals({__func__, generator, count}, output, mean, stddev);
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* output, size_t count,
                                          double mean, double stddev) {
  return generate_normals({__func__, generator, count}, output, mean, stddev);
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* output, size_t count, float mean,
                                       float stddev) {
  return generate_log_normals({__func__, generator, count}, output, mean, stddev);
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* output, size_t count,
                                             double mean, double stddev) {
  return generate_log_normals({__func__, generator, count}, output, mean, stddev);
}

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* output, size_t count,
                                     double lambda) {
  if (generator != nullptr && !is_poisson_mean(lambda)) return CURAND_STATUS_OUT_OF_RANGE;
  return generate_whole_steps(
      {__func__, generator, count}, output, Grouping::single,
      [=](const Draw& draw, std::span<unsigned> values) { draw(Poissons{values, lambda}); });
}

curandStatus_t curandCreatePoissonDistribution(double lambda, curandDiscreteDistribution_t* distribution) {
  if (distribution == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  if (!is_poisson_mean(lambda)) return CURAND_STATUS_OUT_OF_RANGE;
  return without_exceptions([&] {
    using Cell = curandDiscreteDistribution_st::Cell;
    const AliasTable table(lambda);
    curandDiscreteDistribution_st head = table.view();
    curandDiscreteDistribution_st* on_device = nullptr;  // with the cells after it
    if (cudaMalloc(&on_device, sizeof head + head.cell_count * sizeof(Cell)) != cudaSuccess) {
      return CURAND_STATUS_ALLOCATION_FAILED;
    }
    auto* const cells = reinterpret_cast<Cell*>(on_device + 1);
    const Cell* const on_host = std::exchange(head.cells, cells);
    // It waits, so that a kernel on any stream may use the table.
    if (upload(cells, on_host, head.cell_count) != CURAND_STATUS_SUCCESS ||
        upload(on_device, &head, 1) != CURAND_STATUS_SUCCESS ||
        cudaStreamSynchronize(nullptr) != cudaSuccess) {
      static_cast<void>(cudaFree(on_device));
      return CURAND_STATUS_INITIALIZATION_FAILED;
    }
    *distribution = on_device;
    return CURAND_STATUS_SUCCESS;
  });
}

curandStatus_t curandDestroyDistribution(curandDiscreteDistribution_t distribution) {
  return distribution != nullptr && cudaFree(distribution) == cudaSuccess ? CURAND_STATUS_SUCCESS
                                                                          : CURAND_STATUS_NOT_INITIALIZED;
}

}  // namespace polygpu::port::rand
