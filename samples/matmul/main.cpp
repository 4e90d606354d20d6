// Multiplies two matrices over several devices. The call that does it is pg::matmul, in multiply().
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "common/progress.hpp"
#include "common/sampled_error.hpp"
#include "counter_random.hpp"
#include "process_group.hpp"
#include "range_checks.hpp"
#include "ranks.hpp"
#include "report.hpp"

namespace pg = polygpu;

namespace {

enum class Arithmetic : std::uint8_t { plain, split, fp16, bf16 };

/// What the command line asks for.
struct Request {
  std::string a_path, b_path, out_path;
  std::size_t size = 0;
  std::size_t repeat = 1;
  Arithmetic arithmetic = Arithmetic::plain;
  pg::MatmulOptions options;
  pg::Communicator* ranks = nullptr;  ///< Under mpiexec.
};

/// Multiplies as often as was asked, keeps the best time, and checks some elements of the result.
template <class Input, class Real>
Outcome multiply(const pg::DeviceGroup& group, pg::MatrixView<Input> a, pg::MatrixView<Input> b,
                 pg::MatrixView<Real> c, Request request) {
  Outcome outcome{.columns = c.columns(), .depth = a.columns()};
  Progress progress("multiplying");
  request.options.progress = [&](double fraction) { progress.show(fraction); };
  for (std::size_t run = 0; run < request.repeat; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const pg::MatmulReport report = pg::matmul(group, a, b, c, request.options);
    outcome.describe_devices(group, report);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    outcome.seconds = std::min(outcome.seconds, time.count());
  }
  outcome.sampled_error = sampled_error(a, b, c);
  outcome.sampled_error_with_rounding = outcome.sampled_error;
  return outcome;
}

/// Rounds A and B to a 16-bit type first. The sums, and C, stay float32.
template <class Narrow>
Outcome multiply_rounded(const ProcessGroup& processes, pg::MatrixView<float> a, pg::MatrixView<float> b,
                         pg::MatrixView<float> c, const Request& request) {
  require_roundable<Narrow>(processes, "A", a);
  require_roundable<Narrow>(processes, "B", b);
  const auto round = [](pg::MatrixView<float> wide, std::vector<Narrow>& narrow) {
    narrow = std::vector<Narrow>(wide.data(), wide.data() + wide.rows() * wide.columns());
    return pg::MatrixView(narrow, wide.rows(), wide.columns(), wide.layout());
  };
  std::vector<Narrow> narrow_a;
  std::vector<Narrow> narrow_b;
  Outcome outcome = multiply(processes.devices(), round(a, narrow_a), round(b, narrow_b), c, request);
  outcome.sampled_error_with_rounding = sampled_error(a, b, c);
  return outcome;
}

template <class Real>
Outcome multiply_as_requested(const ProcessGroup& processes, pg::MatrixView<Real> a, pg::MatrixView<Real> b,
                              pg::MatrixView<Real> c, Request request) {
  if constexpr (std::is_same_v<Real, float>) {
    if (request.arithmetic == Arithmetic::fp16)
      return multiply_rounded<pg::Half>(processes, a, b, c, request);
    if (request.arithmetic == Arithmetic::bf16)
      return multiply_rounded<pg::BFloat16>(processes, a, b, c, request);
  }
  if (request.arithmetic == Arithmetic::split) request.options.precision = pg::Precision::split;
  return multiply(processes.devices(), a, b, c, request);
}

template <class Real>
const char* input_type_name(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::fp16) return "float16";
  if (arithmetic == Arithmetic::bf16) return "bfloat16";
  return std::is_same_v<Real, float> ? "float32" : "float64";
}

/// Reads A and B, multiplies them, writes C and prints the report.
template <class Real>
void run(const Program& program, Request request, const MatrixSource<Real>& left,
         const MatrixSource<Real>& right) {
  const ProcessGroup processes(program, request.ranks, left.rows, request.options);
  const std::size_t rows_held = processes.is_root() ? left.rows : processes.own_rows();
  require_host_memory(rows_held, right.columns, left.columns, sizeof(Real));
  std::vector<Real> a_values;
  std::vector<Real> b_values;
  std::vector<Real> c_values(processes.own_rows() * right.columns);
  const pg::MatrixView a = processes.read_own_rows(left, a_values);
  const pg::MatrixView b = processes.read_and_share(right, b_values);
  const pg::MatrixView c(c_values, a.rows(), b.columns());

  // An empty product has nothing to check, and its other sides may be far too long to go through.
  const bool is_empty = left.rows == 0 || right.columns == 0;
  if (!is_empty) require_no_total_underflow(processes, a, b);
  Outcome outcome = multiply_as_requested(processes, a, b, c, request);
  if (!is_empty) require_no_overflow(processes, a, b, c);
  if (std::isinf(processes.largest_of_all_ranks(outcome.sampled_error)))
    throw std::runtime_error("the product differs without bound from the host's; try gpu-info check");
  outcome.type = input_type_name<Real>(request.arithmetic);
  outcome.rows = left.rows;

  const bool writes_c = program.was_given("--out");
  processes.gather_outcome(outcome);
  if (writes_c) processes.gather_rows(c_values, left.rows, right.columns);
  if (!processes.is_root()) return;
  if (writes_c) pg::write_npy(request.out_path, pg::MatrixView(c_values, left.rows, right.columns));
  if (program.wants_json()) {
    print_as_json(outcome);
  } else {
    print_as_table(outcome);
  }
}

template <class Real>
MatrixSource<Real> source_of(const pg::NpyReader& file) {
  const auto read = [&file](std::size_t row, std::size_t column, const pg::MatrixView<Real>& block) {
    file.read_block(row, column, block);
  };
  return {.rows = file.rows(), .columns = file.columns(), .layout = file.layout(), .read = read};
}

/// Elements from -1 to 1. Each depends on its place alone, so all ranks see the same matrix.
MatrixSource<float> random_source(std::size_t size, std::uint64_t seed) {
  // It is row-major, so it is only ever asked for whole rows.
  const auto read = [=](std::size_t first_row, std::size_t /*column*/, const pg::MatrixView<float>& rows) {
    for (std::size_t i = 0; i < rows.rows() * size; ++i)
      rows.data()[i] = static_cast<float>(2 * random_uniform(seed, first_row * size + i) - 1);
  };
  return {.rows = size, .columns = size, .layout = pg::Layout::row_major, .read = read};
}

void run_on_random_matrices(const Program& program, const Request& request) {
  constexpr std::uint64_t seed_of_a = 1;
  constexpr std::uint64_t seed_of_b = 2;
  run(program, request, random_source(request.size, seed_of_a), random_source(request.size, seed_of_b));
}

void run_on_files(const Program& program, const Request& request) {
  const pg::NpyReader a(request.a_path);
  const pg::NpyReader b(request.b_path);
  require_matching_shapes(request.a_path, a, request.b_path, b);
  if (a.fits_float() && b.fits_float())
    return run(program, request, source_of<float>(a), source_of<float>(b));
  if (request.arithmetic != Arithmetic::plain) {
    throw UsageError("this --precision is for float32 input, but the files hold " + a.type_name() + " and " +
                     b.type_name());
  }
  run(program, request, source_of<double>(a), source_of<double>(b));
}

}  // namespace

int main(int argc, char** argv) {
  Request request;
  pg::MatmulOptions& options = request.options;
  Program program("matmul", "Multiplies two matrices over several GPUs.");
  program.option("--a", request.a_path, "The left matrix, an .npy file");
  program.option("--b", request.b_path, "The right matrix, an .npy file");
  program.option("--out", request.out_path, "Where to write the product, as an .npy file");
  program.option("--size", request.size, "Multiply random N x N matrices instead of files");
  program.option(
      "--distribution", "NAME",
      [&](const auto& name) { options.distribution = pg::Distribution::parse(name); },
      "How rows are dealt out: block (default), cyclic, block-cyclic[:SIZE], memory, speed");
  program.option(
      "--weights", "LIST",
      [&](const auto& list) { options.distribution = pg::Distribution::weighted(parse_numbers(list)); },
      "Deal rows out in proportion, with a weight for each device, such as 3,1");
  program.option(
      "--memory-limit", "SIZE", [&](const auto& size) { options.memory_limit = pg::parse_bytes(size); },
      "The most memory to use on each device, such as 512MiB");
  program.choice("--kernel", options.kernel,
                 {{"auto", pg::MatmulKernel::automatic},
                  {"vendor", pg::MatmulKernel::vendor},
                  {"portable", pg::MatmulKernel::portable}},
                 "The vendor's BLAS or polygpu's own kernel (default: the vendor's if it works)");
  program.choice("--precision", request.arithmetic,
                 {{"plain", Arithmetic::plain},
                  {"split", Arithmetic::split},
                  {"fp16", Arithmetic::fp16},
                  {"bf16", Arithmetic::bf16}},
                 "split: float32 accuracy from tensor cores; fp16, bf16: round the input to that first");
  program.option("--repeat", request.repeat,
                 "Multiply N times and report the fastest; the first time includes loading the BLAS");

  return run_on_ranks(program, argc, argv, {}, [&](pg::Communicator* ranks) {
    request.ranks = ranks;
    const bool is_random = program.was_given("--size");
    const bool has_a = program.was_given("--a");
    const bool has_b = program.was_given("--b");
    const bool has_one_input = is_random ? !has_a && !has_b : has_a && has_b;
    if (!has_one_input) throw UsageError("give either --a and --b, or --size");
    if (program.was_given("--weights") && program.was_given("--distribution"))
      throw UsageError("give either --weights or --distribution");
    if (request.repeat == 0) throw UsageError("--repeat must be at least 1");
    if (program.was_given("--out") && (ranks == nullptr || ranks->rank() == 0))
      pg::require_writable(request.out_path);
    if (is_random) {
      run_on_random_matrices(program, request);
    } else {
      run_on_files(program, request);
    }
    return 0;
  });
}
