// Matrix products. Their elements are small integers, so the result is exact in any order of summation.
#include <polygpu/matmul.hpp>

#include <bit>

#include "operations/common.hpp"

namespace random_programs {
namespace {

using Floats = std::vector<float>;

/// In bytes. It has room for the smallest tiles, but not for the larger of these products.
constexpr std::size_t tight_memory_limit = std::size_t{12} << 10;

Floats small_integers(Value salt, std::size_t size) {
  Floats values;
  for (const Value value : pattern(salt, size)) values.push_back(static_cast<float>(1 + value % 7));
  return values;
}

Values bits_of(const Floats& floats) {
  Values bits;
  for (const float value : floats) bits.push_back(std::bit_cast<Value>(value));
  return bits;
}

struct Matmul {
  enum class Form : std::uint8_t { whole, in_tiles, of_arrays };

  static Matmul choose(Choices& choices) {
    Dice& dice = choices.dice;
    const Form form = dice.one_of({Form::whole, Form::in_tiles, Form::in_tiles, Form::of_arrays});
    const std::size_t least_side = form == Form::in_tiles ? 30 : 1;
    return {choices.group(), form, dice.between(1, 24), least_side + dice.below(20),
            least_side + dice.below(20)};
  }
  static void add_health_checks(Choices& choices, Script& script) {
    const Devices healthy = choices.machine.healthy_devices();
    // Over a group, it would be at risk wherever a link may time out.
    if (choices.machine.fault.kind != Fault::Kind::hang) {
      script.emplace_back(Matmul{healthy, Form::whole, healthy.size(), 3, 2});
      return;
    }
    for (const std::size_t device : healthy) script.emplace_back(Matmul{{device}, Form::whole, 2, 3, 2});
  }
  [[nodiscard]] std::string text() const {
    return concat("matmul of ", rows, " x ", depth, " by ", depth, " x ", columns, " on ", to_text(devices),
                  form == Form::in_tiles ? ", in tiles" : "", form == Form::of_arrays ? ", as arrays" : "");
  }
  void run(Executor& executor) const {
    const Floats a = small_integers(1, rows * depth);
    const Floats b = small_integers(2, depth * columns);
    Floats expected(rows * columns);
    for (std::size_t index = 0; index < expected.size(); ++index) {
      for (std::size_t k = 0; k < depth; ++k)
        expected[index] += a[index / columns * depth + k] * b[k * columns + index % columns];
    }
    executor.expect("the product's bits", bits_of(multiply(executor, a, b)), bits_of(expected));
  }

  /// By the portable kernel, since loading a BLAS takes longer than many programs.
  Floats multiply(Executor& executor, const Floats& a, const Floats& b) const {
    const pg::MatrixView left(a, rows, depth);
    const pg::MatrixView right(b, depth, columns);
    Floats c(rows * columns);
    if (form == Form::of_arrays) executor.use_arrays();
    const pg::DeviceGroup group = executor.group(devices);
    if (form == Form::of_arrays) {
      pg::DistributedArray<float> product(group, pg::ArrayShape::matrix(rows, columns));
      pg::matmul(pg::DistributedArray<float>(group, left), pg::DistributedArray<float>(group, right), product,
                 {.kernel = pg::MatmulKernel::portable});
      product.gather(c);
      return c;
    }
    pg::MatmulOptions options{.kernel = pg::MatmulKernel::portable};
    if (form == Form::in_tiles) options.memory_limit = tight_memory_limit;
    pg::matmul(group, left, right, pg::MatrixView(c, rows, columns), options);
    return c;
  }

  Devices devices;
  Form form;
  std::size_t rows, columns, depth;
};

}  // namespace

Family matmul_family() { return {15, {kind<Matmul>(2)}}; }

}  // namespace random_programs
