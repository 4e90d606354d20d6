// Making a generator of the host API, and setting its options.
#include "compat/rand/generator.hpp"

#include <mutex>
#include <optional>

#include "compat/rand/status.hpp"
#include "seam/observation.hpp"

/// Queued work owns it too. The mutex is for a program that changes the stream without waiting.
struct curandGenerator_st::SharedSequence {
  polygpu::backend::PrivateMutex mutex;
  std::unique_ptr<polygpu::port::random_numbers::Sequence> numbers;
};

void curandGenerator_st::restart() { sequence = nullptr; }

polygpu::port::random_numbers::Draw curandGenerator_st::reserve(unsigned long long steps) {
  const bool is_philox = options.type == CURAND_RNG_PSEUDO_PHILOX4_32_10;
  if (!sequence) {
    auto started = std::make_shared<SharedSequence>();
    started->numbers = family.make_sequence(options);
    sequence = std::move(started);
    // Until it has finished a turn, Philox keeps its place in it.
    if (!is_philox || options.offset != 0) position = options.offset;
  }
  polygpu::port::random_numbers::Draw draw = [shared = sequence, first = position](const auto& output) {
    const polygpu::backend::Unobserved unobserved;
    const std::scoped_lock lock(shared->mutex);
    shared->numbers->fill(output, first);
  };
  // For Philox, cuRAND adds only one to the offset for each turn of four numbers.
  if (family.can_skip) options.offset += is_philox ? (position % 4 + steps) / 4 : steps;
  position += steps;
  return draw;
}

namespace polygpu::port::rand {
namespace {

std::optional<random_numbers::Family> family_of(curandRngType type) {
  using namespace random_numbers;
  switch (type) {
    case CURAND_RNG_PSEUDO_XORWOW:
      return Family{.make_sequence = make_xorwow, .can_skip = true, .takes_normals_in_pairs = true};
    case CURAND_RNG_PSEUDO_MRG32K3A:
      return Family{.make_sequence = make_mrg32k3a, .can_skip = true, .takes_normals_in_pairs = true};
    case CURAND_RNG_PSEUDO_PHILOX4_32_10: return Family{.make_sequence = make_philox, .can_skip = true};
    case CURAND_RNG_PSEUDO_MTGP32: return Family{.make_sequence = make_mtgp32};
    case CURAND_RNG_PSEUDO_MT19937: return Family{.make_sequence = make_mt19937};
    case CURAND_RNG_QUASI_SOBOL32:
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL32:
      return Family{.make_sequence = make_sobol32, .is_quasirandom = true, .can_skip = true};
    case CURAND_RNG_QUASI_SOBOL64:
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL64:
      return Family{
          .make_sequence = make_sobol64, .is_quasirandom = true, .has_64_bits = true, .can_skip = true};
    default: return std::nullopt;
  }
}

curandStatus create_generator(const char* routine, curandGenerator_t* generator, curandRngType type,
                              bool is_on_host) {
  if (generator == nullptr) return random_numbers::refuse_null(routine);
  if (type == CURAND_RNG_TEST) {
    return random_numbers::refuse(routine, "the simulator lacks CURAND_RNG_TEST", CURAND_STATUS_TYPE_ERROR);
  }
  if (type == CURAND_RNG_PSEUDO_DEFAULT) type = CURAND_RNG_PSEUDO_XORWOW;
  if (type == CURAND_RNG_QUASI_DEFAULT) type = CURAND_RNG_QUASI_SOBOL32;
  const auto family = family_of(type);
  if (!family) return CURAND_STATUS_TYPE_ERROR;
  const curandOrdering ordering =
      family->is_quasirandom ? CURAND_ORDERING_QUASI_DEFAULT : CURAND_ORDERING_PSEUDO_DEFAULT;
  *generator = new (std::nothrow) curandGenerator_st{*family, {type, ordering}, is_on_host};
  return *generator != nullptr ? CURAND_STATUS_SUCCESS : CURAND_STATUS_ALLOCATION_FAILED;
}

bool takes_ordering(const curandGenerator_st& generator, curandOrdering ordering) {
  if (generator.family.is_quasirandom) return ordering == CURAND_ORDERING_QUASI_DEFAULT;
  const bool is_mt19937 = generator.options.type == CURAND_RNG_PSEUDO_MT19937;
  switch (ordering) {
    case CURAND_ORDERING_PSEUDO_DEFAULT:
    case CURAND_ORDERING_PSEUDO_LEGACY: return true;
    case CURAND_ORDERING_PSEUDO_BEST: return !is_mt19937 || !generator.is_on_host;
    case CURAND_ORDERING_PSEUDO_DYNAMIC: return !is_mt19937 && !generator.is_on_host;
    case CURAND_ORDERING_PSEUDO_SEEDED: return generator.options.type == CURAND_RNG_PSEUDO_XORWOW;
    default: return false;
  }
}

/// Setting an option to what it is already changes nothing.
template <class Value>
curandStatus change_option(curandGenerator_st& generator, Value& option, Value value) {
  if (std::exchange(option, value) != value) generator.restart();
  return CURAND_STATUS_SUCCESS;
}

}  // namespace

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  return create_generator(__func__, generator, type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return create_generator(__func__, generator, type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  delete generator;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  generator->stream = stream;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  if (generator->family.is_quasirandom) return CURAND_STATUS_TYPE_ERROR;
  return change_option(*generator, generator->options.seed, seed);
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  if (!generator->family.can_skip) return CURAND_STATUS_TYPE_ERROR;
  generator->options.offset = generator->position = offset;
  generator->restart();
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  if (!takes_ordering(*generator, ordering)) return CURAND_STATUS_OUT_OF_RANGE;
  return change_option(*generator, generator->options.ordering, ordering);
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned dimensions) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  if (!generator->family.is_quasirandom) return CURAND_STATUS_TYPE_ERROR;
  if (dimensions == 0 || dimensions > random_numbers::most_dimensions) return CURAND_STATUS_OUT_OF_RANGE;
  return change_option(*generator, generator->options.dimensions, dimensions);
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  generator->restart();
  return CURAND_STATUS_SUCCESS;
}

}  // namespace polygpu::port::rand
