#include "compat/sparse/product.hpp"

#include <algorithm>

namespace polygpu::port::sparse {
namespace {

Value value_of(const Scalar& scalar) {
  const Values* on_device = std::get_if<Values>(&scalar);
  return on_device != nullptr ? on_device->get(0) : std::get<Value>(scalar);
}

// Integers are summed without a sign, so that they wrap round as on a GPU.
template <class Sum>
Sum to_sum(Value value) {
  if constexpr (std::is_integral_v<Sum>) {
    return static_cast<Sum>(static_cast<std::int32_t>(value.real()));
  } else if constexpr (std::is_floating_point_v<Sum>) {
    return static_cast<Sum>(value.real());
  } else {
    return Sum(value);
  }
}

template <class Sum>
Value to_value(Sum sum) {
  if constexpr (std::is_integral_v<Sum>) {
    return static_cast<std::int32_t>(sum);
  } else {
    return Value(sum);
  }
}

/// The rows of b that the entries name, in a row-major matrix whose other rows are zero.
template <class Sum>
std::vector<Sum> read_rows(const Product& product, const std::vector<Entry>& entries, int batch) {
  const DenseMatrix& b = product.b;
  std::vector<char> is_named(b.rows);
  for (const Entry& entry : entries) is_named[entry.column] = 1;
  std::vector<Sum> rows(b.rows * b.columns);
  for (auto run = std::ranges::find(is_named, 1); run != is_named.end();) {
    const auto run_end = std::find(run, is_named.end(), 0);
    const std::int64_t first = run - is_named.begin();
    const Values values{b.values.address(b.place_of(first, 0, batch)), b.values.type};
    const DenseMatrix part{run_end - run, b.columns, b.leading_dimension, values, b.order};
    sim::touch(part.operand(product.b_name, Use::read));
    for (std::int64_t row = 0; row < part.rows; ++row) {
      for (std::int64_t column = 0; column < b.columns; ++column) {
        const Value value = values.get(part.place_of(row, column));
        rows[(first + row) * b.columns + column] =
            to_sum<Sum>(product.conjugates_b ? std::conj(value) : value);
      }
    }
    run = std::find(run_end, is_named.end(), 1);
  }
  return rows;
}

template <class Sum>
void compute_one(const Product& product, int batch) {
  const auto alpha = to_sum<Sum>(value_of(product.alpha)), beta = to_sum<Sum>(value_of(product.beta));
  const DenseMatrix& c = product.c;

  std::vector<Entry> entries;
  if (alpha != Sum{}) entries = product.a.entries(batch % product.a.batch_count);
  if (product.transposes_a) {
    for (Entry& entry : entries) std::swap(entry.row, entry.column);
  }
  const std::vector<Sum> b = read_rows<Sum>(product, entries, batch % product.b.batch_count);

  std::vector<Sum> sums(c.rows * c.columns);
  for (const Entry& entry : entries) {
    const Value value = product.a.values.get(entry.place);
    const auto factor = to_sum<Sum>(product.conjugates_a ? std::conj(value) : value);
    for (std::int64_t column = 0; column < c.columns; ++column) {
      sums[entry.row * c.columns + column] += factor * b[entry.column * c.columns + column];
    }
  }

  for (std::int64_t row = 0; row < c.rows; ++row) {
    for (std::int64_t column = 0; column < c.columns; ++column) {
      const std::int64_t place = c.place_of(row, column, batch);
      Sum result = alpha * sums[row * c.columns + column];
      if (beta != Sum{}) result += beta * to_sum<Sum>(c.values.get(place));  // Otherwise c may hold anything.
      c.values.set(place, to_value(result));
    }
  }
}

}  // namespace

std::vector<sim::Operand> Product::operands() const {
  std::vector<sim::Operand> result = a.input_operands();
  if (const Values* on_device = std::get_if<Values>(&alpha))
    result.push_back(on_device->operand("alpha", Use::read));
  if (const Values* on_device = std::get_if<Values>(&beta))
    result.push_back(on_device->operand("beta", Use::read));
  const bool surely_reads_c = std::holds_alternative<Value>(beta) && value_of(beta) != 0.0;
  result.push_back(c.operand(c_name, surely_reads_c ? Use::update : Use::write));
  return result;
}

void Product::compute() const {
  for (int batch = 0; batch < c.batch_count; ++batch) {
    switch (compute_type) {
      case CUDA_R_32I: compute_one<std::uint32_t>(*this, batch); break;
      case CUDA_R_32F: compute_one<float>(*this, batch); break;
      case CUDA_R_64F: compute_one<double>(*this, batch); break;
      case CUDA_C_32F: compute_one<std::complex<float>>(*this, batch); break;
      default: compute_one<std::complex<double>>(*this, batch);
    }
  }
}

}  // namespace polygpu::port::sparse
