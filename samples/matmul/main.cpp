// Multiplies two matrices over several devices or machines, from file to file. The call that does it is
// pg::matmul_in_blocks, in process_group.hpp.
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <cmath>
#include <functional>

#include "common/progress.hpp"
#include "error_sample.hpp"
#include "process_group.hpp"
#include "range_checks.hpp"
#include "ranks.hpp"
#include "report.hpp"
#include "sources.hpp"

namespace pg = polygpu;

namespace {

enum class Arithmetic : std::uint8_t { plain, split, fp16, bf16 };

/// What the command line asks for.
struct Request {
  std::string a_path, b_path, out_path;
  std::size_t size = 0;
  std::size_t repeat = 1;
  Arithmetic arithmetic = Arithmetic::plain;
  pg::BlockMatmulOptions options;
  pg::Communicator* ranks = nullptr;  ///< Under mpiexec.
};

/// A and B as they were given, and as they are multiplied.
template <class Input, class Real>
struct Operands {
  const pg::MatrixSource<Real>& given_a;
  const pg::MatrixSource<Real>& given_b;
  pg::MatrixSource<Input> a, b;
  std::function<void()> check_rounding = [] {};  ///< Once all of both has been read.
};

/// Multiplies, gives C to `write`, and throws unless it passes the checks.
template <class Input, class Real>
Outcome multiply_and_check(const ProcessGroup& processes, const Operands<Input, Real>& operands,
                           const pg::MatrixSink<Real>& write, const pg::BlockMatmulOptions& options) {
  ErrorSample<Input, Real> sample(operands.given_a, operands.given_b, processes.own_part());
  RangeCheck<Real> range(operands.given_a, operands.given_b);
  const pg::MatrixSink<Real> look_and_write = [&](std::size_t row, std::size_t column,
                                                  const pg::MatrixView<const Real>& block) {
    write(row, column, block);
    sample.look_at(row, column, block);
    range.look_at(row, column, block);
  };
  const pg::BlockMatmulReport report = processes.multiply(operands.a, operands.b, look_and_write, options);

  operands.check_rounding();
  range.require_in_range(processes);
  const auto errors = sample.errors();
  Outcome outcome{.rows = operands.a.rows,
                  .columns = operands.b.columns,
                  .depth = operands.a.columns,
                  .seconds = processes.largest_of_all_ranks(report.seconds),
                  .sampled_error = processes.largest_of_all_ranks(errors.as_multiplied),
                  .sampled_error_with_rounding = processes.largest_of_all_ranks(errors.as_given)};
  if (std::isinf(outcome.sampled_error))
    throw std::runtime_error("the product differs without bound from the host's; try gpu-info check");
  processes.describe_work(report, outcome);
  return outcome;
}

/// Multiplies as often as was asked, and keeps the best time. Only the last product is written.
template <class Input, class Real>
Outcome multiply(const ProcessGroup& processes, const Operands<Input, Real>& operands, Request request) {
  Progress progress("multiplying");
  request.options.progress = [&](double fraction) { progress.show(fraction); };
  const pg::MatrixSink<Real> discard = [](std::size_t, std::size_t, const pg::MatrixView<const Real>&) {};
  double best_seconds = HUGE_VAL;
  for (std::size_t run = 1; run < request.repeat; ++run) {
    const double seconds = processes.multiply(operands.a, operands.b, discard, request.options).seconds;
    best_seconds = std::min(best_seconds, processes.largest_of_all_ranks(seconds));
  }

  Outcome outcome;
  const auto produce = [&](const pg::MatrixSink<Real>& write) {
    outcome = multiply_and_check(processes, operands, write, request.options);
  };
  if (request.out_path.empty()) {
    produce(discard);
  } else {
    processes.write_c<Real>(request.out_path, produce);
  }
  outcome.seconds = std::min(outcome.seconds, best_seconds);
  return outcome;
}

/// Rounds A and B to a 16-bit type first. The sums, and C, stay float32.
template <class Narrow>
Outcome multiply_rounded(const ProcessGroup& processes, const pg::MatrixSource<float>& a,
                         const pg::MatrixSource<float>& b, const Request& request) {
  RoundedMatrix<Narrow> narrow_a(a);
  RoundedMatrix<Narrow> narrow_b(b);
  const auto check_rounding = [&] {
    require_roundable(processes, "A", narrow_a);
    require_roundable(processes, "B", narrow_b);
  };
  return multiply<Narrow, float>(processes, {a, b, narrow_a.source(), narrow_b.source(), check_rounding},
                                 request);
}

template <class Real>
Outcome multiply_as_requested(const ProcessGroup& processes, const pg::MatrixSource<Real>& a,
                              const pg::MatrixSource<Real>& b, Request request) {
  if constexpr (std::is_same_v<Real, float>) {
    if (request.arithmetic == Arithmetic::fp16) return multiply_rounded<pg::Half>(processes, a, b, request);
    if (request.arithmetic == Arithmetic::bf16)
      return multiply_rounded<pg::BFloat16>(processes, a, b, request);
  }
  if (request.arithmetic == Arithmetic::split) request.options.precision = pg::Precision::split;
  return multiply<Real, Real>(processes, {a, b, a, b}, request);
}

template <class Real>
const char* input_type_name(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::fp16) return "float16";
  if (arithmetic == Arithmetic::bf16) return "bfloat16";
  return std::is_same_v<Real, float> ? "float32" : "float64";
}

/// Multiplies, writes C and prints the report.
template <class Real>
void run(const Program& program, const Request& request, const pg::MatrixSource<Real>& a,
         const pg::MatrixSource<Real>& b) {
  const ProcessGroup processes(program, request.ranks, a.rows, b.columns, request.options.distribution);
  Outcome outcome = multiply_as_requested(processes, a, b, request);
  outcome.type = input_type_name<Real>(request.arithmetic);
  if (!processes.is_root()) return;
  if (program.wants_json()) {
    print_as_json(outcome);
  } else {
    print_as_table(outcome);
  }
}

void run_on_random_matrices(const Program& program, Request request) {
  constexpr std::uint64_t seed_of_a = 1;
  constexpr std::uint64_t seed_of_b = 2;
  if (!request.options.host_memory_limit)
    require_room_for_random_matrices(request.size, request.ranks != nullptr ? request.ranks->size() : 1);
  request.options.overlaps = !request.out_path.empty();
  run(program, request, random_source(request.size, seed_of_a), random_source(request.size, seed_of_b));
}

void run_on_files(const Program& program, const Request& request) {
  const pg::NpyReader a(request.a_path);
  const pg::NpyReader b(request.b_path);
  require_matching_shapes(request.a_path, a, request.b_path, b);
  if (a.fits_float() && b.fits_float()) return run(program, request, a.source<float>(), b.source<float>());
  if (request.arithmetic != Arithmetic::plain) {
    throw UsageError("this --precision is for float32 input, but the files hold " + a.type_name() + " and " +
                     b.type_name());
  }
  run(program, request, a.source<double>(), b.source<double>());
}

}  // namespace

int main(int argc, char** argv) {
  Request request;
  pg::BlockMatmulOptions& options = request.options;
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
  program.option(
      "--host-memory-limit", "SIZE",
      [&](const auto& size) { options.host_memory_limit = pg::parse_bytes(size); },
      "The most host memory for blocks of the matrices, in each process (default: half of all)");
  program.choice("--kernel", options.kernel,
                 {{"auto", pg::MatmulKernel::automatic},
                  {"vendor", pg::MatmulKernel::vendor},
                  {"portable", pg::MatmulKernel::portable}},
                 "The vendor's BLAS or polygpu's own kernel (default: the quicker of those that work)");
  program.choice("--precision", request.arithmetic,
                 {{"plain", Arithmetic::plain},
                  {"split", Arithmetic::split},
                  {"fp16", Arithmetic::fp16},
                  {"bf16", Arithmetic::bf16}},
                 "split: float32 accuracy from tensor cores; fp16, bf16: round the input to that first");
  program.option("--repeat", request.repeat,
                 "Multiply N times and report the fastest; the first time includes pinning memory");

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
