#include "outcomes.hpp"

#include <polygpu/half.hpp>

#include <algorithm>
#include <cmath>

#include "../cuda/show.hpp"

namespace {

/// One number of an element.
struct Part {
  std::size_t bytes;
  double (*read)(const void*);
  void (*write)(void*, double);
};

template <class T, class Wide = T>
constexpr Part part_of{
    sizeof(T),
    [](const void* place) { return static_cast<double>(static_cast<Wide>(*static_cast<const T*>(place))); },
    [](void* place, double value) { *static_cast<T*>(place) = T(static_cast<Wide>(value)); }};

// It is written only as 1 or 2 with a sign. Its exponent has a bias of 7, and its fraction three bits.
constexpr Part e4m3_part{
    1,
    [](const void* place) {
      const int bits = *static_cast<const std::uint8_t*>(place), exponent = bits >> 3 & 15;
      return std::ldexp((bits & 7) + (exponent != 0 ? 8 : 0), std::max(exponent, 1) - 10) *
             (bits < 128 ? 1 : -1);
    },
    [](void* place, double value) {
      *static_cast<std::uint8_t*>(place) =
          static_cast<std::uint8_t>((value < 0 ? 0x80 : 0) | (std::abs(value) > 1 ? 0x40 : 0x38));
    }};

Part part_for(cudaDataType type) {
  if (type == CUDA_R_16F) return part_of<polygpu::Half, float>;
  if (type == CUDA_R_16BF) return part_of<polygpu::BFloat16, float>;
  if (type == CUDA_R_8I || type == CUDA_C_8I) return part_of<std::int8_t>;
  if (type == CUDA_R_32I) return part_of<std::int32_t>;
  if (type == CUDA_R_8F_E4M3) return e4m3_part;
  return type == CUDA_R_64F || type == CUDA_C_64F ? part_of<double> : part_of<float>;
}

std::size_t parts_of(cudaDataType type) {
  return type == CUDA_C_32F || type == CUDA_C_64F || type == CUDA_C_8I ? 2 : 1;
}

void* part_at(void* first, cudaDataType type, std::size_t index) {
  return static_cast<char*>(first) + index * part_for(type).bytes;
}

std::string seed_of(const Outcome& outcome) { return outcome.name + std::to_string(outcome.statuses.size()); }

}  // namespace

Trial::Trial(Outcome& outcome, int elements)
    : dice(seed_of(outcome)), outcome_(outcome), elements_(static_cast<std::size_t>(elements)) {}

// From one block, since pinning memory is slow.
void* Trial::allocate(std::size_t bytes) {
  constexpr std::size_t capacity = 1 << 20, alignment = 256;
  static char* const block = [] {
    void* first = nullptr;
    CHECK(cudaMallocHost(&first, capacity));
    return static_cast<char*>(first);
  }();
  char* const first = block + allocated_;
  allocated_ += (bytes / alignment + 1) * alignment;
  CHECK(allocated_ <= capacity ? cudaSuccess : cudaErrorMemoryAllocation);
  return first;
}

void* Trial::operand(const char* name, cudaDataType type, const std::vector<double>& first_parts) {
  const Part part = part_for(type);
  const bool is_fine = part.bytes >= 4 && type != CUDA_R_32I;
  Dice own(seed_of(outcome_) + name);
  std::vector<double> values(elements_ * parts_of(type));
  void* const first = allocate(values.size() * part.bytes);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const int sign = own.one_of({-1, 1});
    const double size = is_fine ? 0.5 + own.fraction() : own.between(1, 2);
    part.write(part_at(first, type, i), i < first_parts.size() ? first_parts[i] : sign * size);
    values[i] = part.read(part_at(first, type, i));
  }
  operands_.push_back({first, type, std::move(values), own});
  return first;
}

void** Trial::list(const char* name, cudaDataType type) {
  auto** const pointers = static_cast<void**>(allocate(2 * sizeof(void*)));
  pointers[1] = operand(name, type);
  pointers[0] = part_at(pointers[1], type, elements_ / 2 * parts_of(type));
  return pointers;
}

void Trial::finish(int status) {
  CHECK(cudaDeviceSynchronize());
  outcome_.statuses += static_cast<char>('a' + status);
  for (auto& [first, type, before, weights] : operands_) {
    const Part part = part_for(type);
    for (std::size_t i = 0; i < before.size(); ++i) {
      const double change = part.read(part_at(first, type, i)) - before[i];
      outcome_.digest += change * (2 * weights.fraction() - 1);
      outcome_.magnitude += std::abs(change);
    }
  }
}
