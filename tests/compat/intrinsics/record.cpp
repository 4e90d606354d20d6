#include "record.hpp"

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

namespace intrinsics {
namespace {

using Bits = std::uint64_t;

constexpr std::string_view first_line = "polygpu intrinsics record, version 1";
constexpr std::size_t results_kept = 64;

bool is_exact(const Bound& bound) { return bound.ulps == 0 && bound.absolute == 0; }

/// FNV-1a on whole words, with a shift that lets their high bits reach the low ones.
Bits hash_of(std::span<const Bits> results) {
  Bits hash = 0xcbf29ce484222325;
  for (const Bits result : results) {
    hash = (hash ^ result) * 0x100000001b3;
    hash ^= hash >> 32;
  }
  return hash;
}

/// A floating-point number of any format.
struct Number {
  std::int64_t rank;  ///< Neighbours differ by 1.
  double value;
  bool is_negative;
};

Number decode(Bits bits, Format format) {
  const Bits least_normal = Bits{1} << format.fraction_bits;
  const Bits sign = least_normal << format.exponent_bits;
  const Bits magnitude = bits & (sign - 1);
  const int bias = (1 << (format.exponent_bits - 1)) - 1;
  const auto exponent = static_cast<int>(magnitude >> format.fraction_bits);
  const Bits significand = magnitude % least_normal + (exponent != 0 ? least_normal : 0);
  double value =
      std::ldexp(static_cast<double>(significand), std::max(exponent, 1) - bias - format.fraction_bits);
  if (magnitude >= sign - least_normal) value = magnitude == sign - least_normal ? HUGE_VAL : std::nan("");
  const auto rank = static_cast<std::int64_t>(magnitude);
  return (bits & sign) != 0 ? Number{-rank, -value, true} : Number{rank, value, false};
}

bool is_within(const Bound& bound, const Number& one, const Number& other) {
  if (std::isnan(one.value) || std::isnan(other.value))
    return std::isnan(one.value) && std::isnan(other.value);
  if (bound.absolute != 0 && std::abs(one.value - other.value) <= bound.absolute) return true;
  return one.is_negative == other.is_negative &&
         static_cast<double>(std::abs(one.rank - other.rank)) <= bound.ulps;
}

/// A result in a 16-bit format may be a pair.
bool agree(const Heading& heading, Bits recorded, Bits result) {
  if (is_exact(heading.bound)) return recorded == result;
  const Format format = heading.format;
  const auto is_near_at = [&](int shift) {
    return is_within(heading.bound, decode(recorded >> shift, format), decode(result >> shift, format));
  };
  return is_near_at(0) && (format.exponent_bits + format.fraction_bits > 16 || is_near_at(16));
}

struct Entry {
  Bits hash = 0;
  std::vector<Bits> first_results;
};

std::map<std::string, Entry> read_record(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line) || line != first_line)
    throw std::runtime_error(path + " does not begin with '" + std::string(first_line) + "'");
  std::getline(file, line);
  std::map<std::string, Entry> entries;
  for (std::string expression; std::getline(file, expression, '\t') && std::getline(file, line);) {
    Entry& entry = entries[expression];
    std::istringstream numbers(line);
    numbers >> std::hex >> entry.hash;
    for (Bits result = 0; numbers >> result;) entry.first_results.push_back(result);
    if (!numbers.eof() || entry.first_results.size() > sample_count)
      throw std::runtime_error(path + " has a malformed line for " + expression);
  }
  return entries;
}

void print_sample(const Sample& sample) {
  const auto print = [](const char* type, const Arguments& arguments) {
    std::printf("  %-9s x %" PRIx64 ", y %" PRIx64 ", z %" PRIx64 "\n", type, arguments.x, arguments.y,
                arguments.z);
  };
  print("integer", sample.integers);
  print("half", sample.halves);
  print("bfloat16", sample.bfloat16s);
  print("float", sample.floats);
  print("double", sample.doubles);
}

bool matches(const Row& row, const Entry& entry, const std::vector<Sample>& samples) {
  const Heading& heading = row.heading;
  for (std::size_t i = 0; i < entry.first_results.size(); ++i) {
    if (agree(heading, entry.first_results[i], row.results[i])) continue;
    std::printf("%s: the record has %" PRIx64 ", and this device gives %" PRIx64 ", for sample %zu:\n",
                heading.expression, entry.first_results[i], row.results[i], i);
    print_sample(samples[i]);
    return false;
  }
  if (is_exact(heading.bound) ? entry.hash == hash_of(row.results)
                              : entry.first_results.size() >= results_kept)
    return true;
  std::printf("%s: %s\n", heading.expression,
              is_exact(heading.bound) ? "some result differs; a full record would show which"
                                      : "the record has too few results");
  return false;
}

}  // namespace

void write_record(const std::string& path, const std::string& origin, const std::vector<Row>& rows,
                  bool is_full) {
  std::ofstream file(path);
  file << first_line << '\n' << origin << '\n' << std::hex;
  for (const Row& row : rows) {
    file << row.heading.expression << '\t' << hash_of(row.results);
    const std::size_t few = is_exact(row.heading.bound) ? 0 : results_kept;
    for (const Bits result : is_full ? row.results : row.results.first(few)) file << ' ' << result;
    file << '\n';
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

int count_differences(const std::string& path, const std::vector<Row>& rows,
                      const std::vector<Sample>& samples) {
  std::map<std::string, Entry> entries = read_record(path);
  int differences = 0;
  for (const Row& row : rows) {
    const auto entry = entries.extract(row.heading.expression);
    if (entry.empty())
      std::printf("%s: it is not in the record, or is tried twice\n", row.heading.expression);
    if (entry.empty() || !matches(row, entry.mapped(), samples)) ++differences;
  }
  for (const auto& [expression, entry] : entries)
    std::printf("%s: it is only in the record\n", expression.c_str());
  return differences + static_cast<int>(entries.size());
}

}  // namespace intrinsics
