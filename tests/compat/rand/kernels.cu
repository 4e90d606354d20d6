// cuRAND's device API.
#include <curand_kernel.h>
#include <curand_mtgp32_host.h>
#include <curand_mtgp32dc_p_11213.h>

#include "checks.hpp"

namespace {

constexpr int blocks = 4, threads = 256, samples = blocks * threads;
constexpr unsigned long long seed = 0x123456789abc;
using Philox = curandStatePhilox4_32_10_t;

#ifndef POLYGPU_PORT_ON_HIP
static_assert(sizeof(curandState) == 48 && sizeof(curandStateMRG32k3a) == 48 && sizeof(Philox) == 64);
static_assert(sizeof(curandStateSobol32) == 140 && sizeof(curandStateScrambledSobol64) == 536 &&
              sizeof(curandStateMtgp32) == 4112);
#endif

__device__ unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

/// What one thread draws, in two ways where there are two.
struct Sample {
  double uniforms[2];
  double normals[2];
  double log_normals[2];
  double few_events[2];
  double many_events[2];
  double some_events[1];
};

template <class State>
__device__ __noinline__ Sample draw_sample(State* state, curandDiscreteDistribution_t few,
                                           curandDiscreteDistribution_t many) {
  return {{curand_uniform(state), curand_uniform_double(state)},
          {curand_normal(state), curand_normal_double(state)},
          {curand_log_normal(state, 0, 0.5F), curand_log_normal_double(state, 0, 0.5)},
          {1.0 * curand_poisson(state, 3.5), 1.0 * curand_discrete(state, few)},
          {1.0 * curand_poisson(state, 30000), 1.0 * curand_discrete(state, many)},
          {1.0 * curand_poisson(state, 300)}};
}

template <class State>
__global__ void draw_from_subsequences(unsigned* words, Sample* drawn, curandDiscreteDistribution_t few,
                                       curandDiscreteDistribution_t many) {
  const unsigned thread = thread_number();
  const unsigned long long scattered = thread * 0x9e3779b97f4a7c15;
  State state, skipped;
  curand_init(thread == 0 ? 0 : seed, scattered >> 13, scattered >> 1, &state);
  skipped = state;
  skipahead(thread % 64, &skipped);
  for (unsigned step = 0; step < thread % 64; ++step) curand(&state);
  const bool is_in_step = curand(&state) == curand(&skipped);
  skipahead_sequence(scattered, &state);
  words[thread] = is_in_step ? curand(&state) | 1 : 0;
  drawn[thread] = draw_sample(&state, few, many);
}

__global__ void draw_from_mtgp(curandStateMtgp32* states, unsigned* words, Sample* drawn,
                               curandDiscreteDistribution_t few, curandDiscreteDistribution_t many) {
  words[thread_number()] = curand(&states[blockIdx.x]);
  drawn[thread_number()] = draw_sample(&states[blockIdx.x], few, many);
}

/// The wide forms, each against the narrow ones on a copy of the state.
__global__ void compare_wide_forms(int* differences, double* only_wide, curandDiscreteDistribution_t few) {
  Philox wide;
  curand_init(seed, thread_number(), thread_number(), &wide);
  Philox narrow = wide;
  const auto compare = [&](auto four, auto draw_one) {
    for (const auto value : {four.x, four.y, four.z, four.w}) {
      if (fabs(static_cast<double>(value) - draw_one()) > 1e-4) atomicAdd(differences, 1);
    }
  };
  compare(curand4(&wide), [&] { return curand(&narrow); });
  compare(curand_uniform4(&wide), [&] { return curand_uniform(&narrow); });
  compare(curand_normal4(&wide), [&] { return curand_normal(&narrow); });
  compare(curand_normal4_double(&wide), [&] { return curand_normal_double(&narrow); });
  compare(curand_log_normal4(&wide, 0, 0.5F), [&] { return curand_log_normal(&narrow, 0, 0.5F); });
  compare(curand_log_normal4_double(&wide, 0, 0.5),
          [&] { return curand_log_normal_double(&narrow, 0, 0.5); });
  compare(curand_discrete4(&wide, few), [&] { return curand_discrete(&narrow, few); });

  double sum = curand_uniform2_double(&wide).y;
  sum += curand_uniform4_double(&wide).w;
  sum += curand_normal2(&wide).y;
  sum += curand_normal2_double(&wide).y;
  sum += curand_log_normal2(&wide, 0, 0.5F).y;
  sum += curand_log_normal2_double(&wide, 0, 0.5).y;
  sum += curand_poisson4(&wide, 3.5).w;
  only_wide[thread_number()] = sum;
}

__global__ void encrypt_zeros(unsigned* word) {
  *word = curand_Philox4x32_10(make_uint4(0, 0, 0, 0), make_uint2(0, 0)).x;
}

/// Half of the points by skipping, and half by stepping.
__global__ void draw_sobol(unsigned* directions, unsigned* points, unsigned long long* wide_directions,
                           unsigned long long* wide_points) {
  const unsigned first = 2 * thread_number();
  curandStateScrambledSobol32 state;
  curand_init(directions, 0xabcdef01, first, &state);
  curandStateSobol64 wide_state;
  curand_init(wide_directions, 0, &wide_state);
  skipahead(first, &wide_state);
  for (const unsigned index : {first, first + 1}) {
    points[index] = curand(&state);
    wide_points[index] = curand(&wide_state);
  }
}

template <std::size_t count>
std::vector<double> column(const std::vector<Sample>& drawn, double (Sample::*field)[count]) {
  std::vector<double> values;
  for (const Sample& sample : drawn) values.insert(values.end(), sample.*field, sample.*field + count);
  return values;
}

void show_samples(const std::string& name, const unsigned* words_on_device, const Sample* on_device) {
  const auto words = download(words_on_device, samples);
  const auto drawn = download(on_device, samples);
  const auto uniforms = column(drawn, &Sample::uniforms), normals = column(drawn, &Sample::normals);
  const auto log_normals = column(drawn, &Sample::log_normals),
             few_events = column(drawn, &Sample::few_events);
  const auto many_events = column(drawn, &Sample::many_events);
  show((name + " in a kernel").c_str(), std::count(words.begin(), words.end(), 0U),
       has_moments(uniforms, 0.5, 1.0 / 12), has_moments(normals, 0, 1),
       has_moments(log_normals, std::exp(0.125), std::expm1(0.25) * std::exp(0.25)),
       has_moments(few_events, 3.5, 3.5), has_moments(many_events, 30000, 30000),
       has_moments(column(drawn, &Sample::some_events), 300, 300));
  show_nvidias(name + " in a kernel", digest(words), digest(uniforms), rough_digest(normals),
               rough_digest(log_normals), digest(few_events), digest(many_events));
}

void show_pseudorandom_states(curandDiscreteDistribution_t few, curandDiscreteDistribution_t many) {
  const Results<unsigned> words(samples);
  const Results<Sample> drawn(samples);
  draw_from_subsequences<curandState><<<blocks, threads>>>(words, drawn, few, many);
  show_samples("XORWOW", words, drawn);
  draw_from_subsequences<curandStateMRG32k3a><<<blocks, threads>>>(words, drawn, few, many);
  show_samples("MRG32k3a", words, drawn);
  draw_from_subsequences<Philox><<<blocks, threads>>>(words, drawn, few, many);
  show_samples("Philox", words, drawn);

  const Results<mtgp32_kernel_params_t> parameters(1);
  const Results<curandStateMtgp32> states(blocks);
  SUCCEED(curandMakeMTGP32Constants(mtgp32dc_params_fast_11213, parameters));
  SUCCEED(curandMakeMTGP32KernelState(states, mtgp32dc_params_fast_11213, parameters, blocks, seed));
  draw_from_mtgp<<<blocks, threads>>>(states, words, drawn, few, many);
  show_samples("MTGP32", words, drawn);
}

void show_philox(curandDiscreteDistribution_t few) {
  const Results<int> differences(1);
  const Results<double> only_wide(threads);
  compare_wide_forms<<<1, threads>>>(differences, only_wide, few);
  show_nvidias("wide forms", download(differences.data(), 1)[0],
               rough_digest(download(only_wide.data(), threads)));

  const Results<unsigned> word(1);
  encrypt_zeros<<<1, 1>>>(word);
  show("the known answer of Philox's authors", download(word.data(), 1)[0] == 0x6627e8d5);
}

void show_sobol_states() {
  constexpr int last_dimension = 19999, last_in_boost = 3666, log2_points = 9, points = 1 << log2_points;
  curandDirectionVectors32_t* vectors = nullptr;
  curandDirectionVectors64_t* wide_vectors = nullptr;
  unsigned* constants = nullptr;
  SUCCEED(curandGetDirectionVectors32(&vectors, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
  SUCCEED(curandGetDirectionVectors64(&wide_vectors, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
  SUCCEED(curandGetScrambleConstants32(&constants));

  const Results<unsigned> directions(32), words(points);
  const Results<unsigned long long> wide_directions(64), wide_words(points);
  CHECK(cudaMemcpy(directions, vectors[last_dimension], sizeof *vectors, cudaMemcpyHostToDevice));
  CHECK(
      cudaMemcpy(wide_directions, wide_vectors[last_in_boost], sizeof *wide_vectors, cudaMemcpyHostToDevice));
  draw_sobol<<<1, points / 2>>>(directions, words, wide_directions, wide_words);
  const auto wide = download(wide_words.data(), points);
  show("Sobol in a kernel", is_stratified(download(words.data(), points).data(), log2_points),
       is_stratified(wide.data(), log2_points),
       has_moments(std::vector(constants, constants + last_dimension + 1), 0x1p31, 0x1p64 / 12));
  show_nvidias("Sobol in a kernel", digest(wide), wide_vectors[last_in_boost][63]);
}

}  // namespace

void show_device_api() {
  curandDiscreteDistribution_t few = nullptr, many = nullptr;
  SUCCEED(curandCreatePoissonDistribution(3.5, &few));
  SUCCEED(curandCreatePoissonDistribution(30000, &many));
  show_pseudorandom_states(few, many);
  show_philox(few);
  show_sobol_states();
  SUCCEED(curandDestroyDistribution(few));
  SUCCEED(curandDestroyDistribution(many));
}
