#include "arrays/npy/elements.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "collectives/arithmetic.hpp"
#include "common/text.hpp"

namespace polygpu::detail::npy {
namespace {

/// It holds every integer and every float of a file exactly.
using AnyNumber = long double;

constexpr std::size_t elements_per_conversion = std::size_t{1} << 16;

Number number_of(const ElementType& type) {
  if (type.kind == 'f' && type.bytes == 2) return Number::float16;
  if (type.kind == 'f') return type.bytes == 4 ? Number::float32 : Number::float64;
  if (type.kind == 'c' || type.kind == 'V') return Number::none;
  const Number narrowest = type.kind == 'i' ? Number::int8 : Number::uint8;
  return static_cast<Number>(static_cast<int>(narrowest) + std::countr_zero(type.bytes));
}

/// A 16-bit float goes by way of a float.
template <class T>
using Arithmetic = std::conditional_t<std::is_class_v<T>, float, T>;

template <class Stored>
void widen(std::span<const std::byte> bytes, std::span<AnyNumber> numbers) {
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    Stored stored{};
    std::memcpy(static_cast<void*>(&stored), &bytes[i * sizeof stored], sizeof stored);
    numbers[i] = static_cast<AnyNumber>(static_cast<Arithmetic<Stored>>(stored));
  }
}

/// Floats are rounded. Nothing is cut off, wrapped round or made infinite.
template <class T>
void narrow(std::span<const AnyNumber> numbers, std::span<std::byte> bytes, const ElementType& wanted) {
  using Limits = std::numeric_limits<Arithmetic<T>>;
  const auto highest = static_cast<AnyNumber>(wanted.kind == 'b' ? 1 : Limits::max());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const AnyNumber number = numbers[i];
    const bool is_in_range = number >= static_cast<AnyNumber>(Limits::lowest()) && number <= highest;
    bool fits = std::is_integral_v<T> ? is_in_range && number == std::trunc(number)
                                      : is_in_range || !std::isfinite(number);
    const auto converted = static_cast<T>(static_cast<Arithmetic<T>>(fits ? number : 0));
    if constexpr (std::is_class_v<T>)
      fits = fits && std::isfinite(static_cast<float>(converted)) == std::isfinite(number);
    if (!fits)
      throw FileError(
          text::concat("it holds ", static_cast<double>(number), ", which the array's element type cannot"));
    std::memcpy(&bytes[i * sizeof converted], &converted, sizeof converted);
  }
}

void read_in_native_order(const InputFile& file, std::size_t first, std::span<std::byte> into) {
  const ElementType& type = file.header.type;
  file.read(file.data_offset + first * type.bytes, into.data(), into.size());
  const std::size_t word = type.kind == 'c' ? type.bytes / 2 : type.bytes;
  for (std::size_t at = 0; type.is_swapped && at < into.size(); at += word)
    std::ranges::reverse(into.subspan(at, word));
}

/// Whether the file's bytes are the elements.
bool needs_no_conversion(const ElementType& stored, const ElementType& wanted) {
  const bool is_same_kind = stored.kind == wanted.kind || (stored.kind == 'c' && wanted.kind == 'V');
  return is_same_kind && stored.bytes == wanted.bytes;
}

}  // namespace

// NumPy has no bfloat16, and so gets its bytes.
ElementType stored_type_of(NpyElement element) {
  const Number number = element.type.number;
  char kind = 'f';
  if (number <= Number::uint64) kind = number <= Number::int64 ? 'i' : 'u';
  if (number == Number::none || number == Number::bfloat16) kind = element.is_bool ? 'b' : 'V';
  return {.kind = kind, .bytes = element.type.bytes, .is_swapped = false};
}

void require_convertible(const InputFile& file, NpyElement wanted) {
  const ElementType& stored = file.header.type;
  const bool are_numbers =
      number_of(stored) != Number::none && (wanted.type.number != Number::none || wanted.is_bool);
  if (!are_numbers && !needs_no_conversion(stored, stored_type_of(wanted)))
    throw FileError(text::concat("it holds ", stored.name(), " elements, but the array has ",
                                 stored_type_of(wanted).name(), " ones"));
}

void read_elements(const InputFile& file, std::size_t first, NpyElement wanted, std::span<std::byte> into) {
  const ElementType& stored = file.header.type;
  const ElementType target = stored_type_of(wanted);
  if (needs_no_conversion(stored, target)) return read_in_native_order(file, first, into);
  std::vector<std::byte> bytes;
  std::vector<AnyNumber> numbers;
  const std::size_t count = into.size() / target.bytes;
  for (std::size_t done = 0; done < count; done += numbers.size()) {
    numbers.resize(std::min(elements_per_conversion, count - done));
    bytes.resize(numbers.size() * stored.bytes);
    read_in_native_order(file, first + done, bytes);
    visit(number_of(stored), [&](auto zero) { widen<decltype(zero)>(bytes, numbers); });
    visit(wanted.is_bool ? Number::uint8 : wanted.type.number,
          [&](auto zero) { narrow<decltype(zero)>(numbers, into.subspan(done * target.bytes), target); });
  }
}

}  // namespace polygpu::detail::npy
