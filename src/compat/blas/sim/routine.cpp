#include "compat/blas/sim/routine.hpp"

#include <polygpu/sim/runtime_api.h>

#include <algorithm>
#include <cstring>

#include "compat/blas/library.hpp"

namespace polygpu::port::blas {
namespace {

void check_runtime(polygpuSimError_t error, Status otherwise = execution_failed) {
  if (error != polygpuSimSuccess) refuse(otherwise, polygpuSimGetErrorString(error));
}

polygpuSimStream_t simulated(Stream stream) { return reinterpret_cast<polygpuSimStream_t>(stream); }

sim::Operand operand_at(const Input& input, const void* first, std::int64_t offset, sim::Axes axes) {
  const DataType type = input.array.type;
  return {input.name, input.use, first != nullptr ? element_at(first, type, offset) : nullptr, bytes_of(type),
          std::move(axes)};
}

}  // namespace

// OpenBLAS keeps nothing for a handle. Like the vendors', a handle needs a device.
void open_handle(Context&) { check_runtime(polygpuSimFree(nullptr), not_initialized); }
void close_handle(Context&) {}
void pass_on(const Context&, Setting) {}
void lend_workspace(const Context&, void*, std::size_t) {}

void enqueue(Stream stream, sim::LibraryWork work) {
  check_runtime(sim::enqueue(simulated(stream), std::move(work)));
}

void require_on_host(const char* name, const void* scalar) {
  if (scalar == nullptr) refuse(invalid_value, name, " is null");
  if (sim::is_device_memory(scalar))
    refuse(invalid_value, name, " is in device memory, but the pointer mode says that it is on the host");
}

/// The arguments for one of a batch, on the stream's worker. It owns the copies in the compute type.
class Routine::Running {
 public:
  Running(const std::vector<Argument>& given, std::optional<DataType> compute_type, int batch) {
    for (const Argument& argument : given) {
      if (argument.value) {
        pass_number(*argument.value);
        continue;
      }
      void* lowest = const_cast<void*>(locate(argument, batch));
      View view = vector_view(lowest, argument.input.array.type, argument.rows, argument.increment);
      view.column_stride = argument.leading_dimension;
      int stride = argument.leading_dimension != 0 ? argument.leading_dimension : argument.increment;
      DataType wanted = compute_type.value_or(view.type);
      if (!is_complex(view.type)) wanted = real_part_of(wanted);
      if (wanted != view.type) {
        view = widen(argument, view, wanted);
        lowest = view.first;
        stride = argument.leading_dimension != 0 ? static_cast<int>(view.column_stride) : 1;
      }
      arguments.views.push_back(view);
      arguments.for_fortran.at(passed_++) = lowest;
      if (argument.passes_stride) pass_number(stride);
    }
  }

  void narrow_outputs() const {
    for (const Copy& copy : copies_) {
      if (copy.argument->input.use != Use::read)
        convert(copy.wide, copy.given, copy.argument->rows, copy.argument->columns);
    }
  }

  Arguments arguments;

 private:
  struct Copy {
    const Argument* argument;
    View given, wide;
    std::vector<std::byte> storage;
  };

  static const void* locate(const Argument& argument, int batch) {
    const Array& array = argument.input.array;
    if (argument.on_host) return argument.on_host->data();
    if (array.data == nullptr || argument.rows * argument.columns == 0) return array.data;
    if (!array.is_list) return element_at(array.data, array.type, batch * array.batch_stride);
    const void* first = static_cast<const void* const*>(array.data)[batch];
    for (const auto& [offset, axes] : argument.pieces)
      sim::touch(operand_at(argument.input, first, offset, axes));
    return first;
  }

  View widen(const Argument& argument, const View& given, DataType type) {
    std::vector<std::byte> storage(static_cast<std::size_t>(argument.rows * argument.columns) *
                                   bytes_of(type));
    const View wide{storage.data(), type, 1, std::max<std::int64_t>(argument.rows, 1)};
    convert(given, wide, argument.rows, argument.columns);  // An output too, since beta may be on the device.
    copies_.push_back({&argument, given, wide, std::move(storage)});
    return wide;
  }

  void pass_number(int number) {
    numbers_.at(passed_) = number;
    arguments.for_fortran.at(passed_) = &numbers_.at(passed_);
    ++passed_;
  }

  std::array<int, std::tuple_size_v<FortranArguments>> numbers_{};
  std::size_t passed_ = 0;
  std::vector<Copy> copies_;
};

Routine& Routine::number(int value) {
  arguments_.push_back({.value = value});
  return *this;
}

Routine& Routine::size(int count) {
  if (count < 0) refuse(invalid_value, "a size is negative");
  return number(count);
}

Routine& Routine::letter(int choice, std::string_view letters, const char* what) {
  if (choice < 0 || choice >= std::ssize(letters))
    refuse(invalid_value, "the routine takes no ", what, " with the number ", choice);
  int first_byte = 0;
  std::memcpy(&first_byte, &letters[static_cast<std::size_t>(choice)], 1);
  return number(first_byte);
}

Routine& Routine::option(Operation op) { return letter(op, "NTC", "operation"); }
Routine& Routine::option(Fill fill) { return letter(fill, "LU", "fill mode"); }
Routine& Routine::option(Diagonal diagonal) { return letter(diagonal, "NU", "kind of diagonal"); }
Routine& Routine::option(Side side) { return letter(side, "LR", "side"); }

Routine& Routine::scalar(const Input& input, int count) {
  contiguous(input, count);
  if (context_.pointer_mode == scalars_on_device || has_nothing_to_do_) return *this;
  require_on_host(input.name, input.array.data);
  const auto elements = static_cast<std::size_t>(count);
  const auto& copy = arguments_.back().on_host = std::make_shared<std::vector<Value>>(elements);
  // An output too, since a routine may leave a part of it as it is.
  std::memcpy(static_cast<void*>(copy->data()), input.array.data, elements * bytes_of(input.array.type));
  return *this;
}

Routine& Routine::contiguous(const Input& input, std::int64_t count) {
  arguments_.push_back({.input = input, .rows = count, .pieces = {{0, {{count}}}}});
  return *this;
}

Routine& Routine::vector(const Input& input, int count, int increment) {
  count = std::max(count, 0);
  arguments_.push_back({.input = input,
                        .rows = count,
                        .increment = increment,
                        .passes_stride = true,
                        .pieces = {{0, {{count, std::abs(std::int64_t{increment})}}}}});
  return *this;
}

Routine& Routine::moving_vector(const Input& input, int count, int increment) {
  if (increment == 0) refuse(invalid_value, "the increment of ", input.name, " is 0");
  return vector(input, count, increment);
}

Routine& Routine::add_matrix(const Input& input, int rows, int columns, int leading_dimension,
                             std::vector<Piece> pieces) {
  if (leading_dimension < std::max(rows, 1))
    refuse(invalid_value, input.name, " has ", rows, " rows, but its leading dimension is ",
           leading_dimension);
  arguments_.push_back({.input = input,
                        .rows = rows,
                        .columns = columns,
                        .leading_dimension = leading_dimension,
                        .passes_stride = true,
                        .pieces = std::move(pieces)});
  return *this;
}

Routine& Routine::matrix(const Input& input, int rows, int columns, int leading_dimension) {
  return add_matrix(input, rows, columns, leading_dimension, {{0, {{rows}, {columns, leading_dimension}}}});
}

Routine& Routine::matrix(const Input& input, Operation op, int rows, int columns, int leading_dimension) {
  if (op != plain) std::swap(rows, columns);
  return matrix(input, rows, columns, leading_dimension);
}

// The rest of such a matrix often holds something else, or nothing, so each column is a piece.
Routine& Routine::triangle(const Input& input, Fill fill, Diagonal diagonal, int order,
                           int leading_dimension) {
  const int skipped = diagonal == unit_diagonal ? 1 : 0;
  std::vector<Piece> pieces;
  for (std::int64_t column = 0; column < order && leading_dimension >= order; ++column) {
    const std::int64_t first = fill == lower ? column + skipped : 0;
    const std::int64_t end = fill == lower ? order : column + 1 - skipped;
    pieces.push_back({column * leading_dimension + first, {{end - first}}});
  }
  return add_matrix(input, order, order, leading_dimension, std::move(pieces));
}

// The main diagonal is stored in the row `above`.
Routine& Routine::band(const Input& input, int rows, int columns, int below, int above, int leading_dimension,
                       Diagonal diagonal) {
  std::vector<Piece> pieces;
  for (std::int64_t column = 0; column < columns; ++column) {
    std::int64_t first = std::max<std::int64_t>(0, column - above);
    std::int64_t end = std::min<std::int64_t>(rows, column + below + 1);
    if (diagonal == unit_diagonal && above == 0) ++first;
    if (diagonal == unit_diagonal && above != 0) --end;
    pieces.push_back({column * leading_dimension + above - column + first, {{end - first}}});
  }
  const auto diagonals = static_cast<int>(std::min<std::int64_t>(std::int64_t{below} + above + 1, INT32_MAX));
  return add_matrix(input, diagonals, columns, leading_dimension, std::move(pieces));
}

Routine& Routine::batches(int count) {
  if (count < 0) refuse(invalid_value, "the count of the batch is negative");
  batches_ = count;
  return unless(count == 0);
}

Routine& Routine::computes_in(DataType type) {
  compute_type_ = type;
  return *this;
}

Routine& Routine::unless(bool has_nothing_to_do) {
  has_nothing_to_do_ = has_nothing_to_do_ || has_nothing_to_do;
  return *this;
}

bool Routine::is_known_zero(const Array& scalar) const {
  return context_.pointer_mode == scalars_on_host && scalar.data != nullptr &&
         load(scalar.data, scalar.type) == 0.0;
}

Use Routine::use_with(const Array& beta) const {
  return context_.pointer_mode == scalars_on_device || is_known_zero(beta) ? Use::write : Use::update;
}

FortranRoutine Routine::namesake() const {
  std::string name = name_;
  name.front() = static_cast<char>(std::tolower(name.front()));
  return FortranRoutine(name);
}

void Routine::call(const FortranRoutine& fortran) {
  run([fortran](const Arguments& arguments) { fortran.call(arguments.for_fortran); });
}

void Routine::evaluate(const FortranRoutine& fortran) {
  run([fortran](const Arguments& arguments) {
    const View& result = arguments.views.back();
    result.set(0, 0, fortran.evaluate(arguments.for_fortran, result.type));
  });
}

std::vector<sim::Operand> Routine::operands() const {
  std::vector<sim::Operand> all;
  for (const Argument& argument : arguments_) {
    if (argument.value || argument.on_host || argument.rows * argument.columns == 0) continue;
    const Input& input = argument.input;
    if (input.array.is_list) {
      all.push_back(sim::reads(input.name, static_cast<const void* const*>(input.array.data), {{batches_}}));
      continue;
    }
    for (auto [offset, axes] : argument.pieces) {
      axes.push_back({batches_, input.array.batch_stride});
      all.push_back(operand_at(input, input.array.data, offset, std::move(axes)));
    }
  }
  return all;
}

void Routine::run(std::function<void(const Arguments&)> arithmetic) {
  if (has_nothing_to_do_) return;
  auto compute = [given = arguments_, type = compute_type_, count = batches_,
                  arithmetic = std::move(arithmetic)] {
    for (int batch = 0; batch < count; ++batch) {
      const Running running(given, type, batch);
      arithmetic(running.arguments);
      running.narrow_outputs();
    }
  };
  enqueue(context_.stream, {name_, operands(), std::move(compute)});
  return_results();
}

void Routine::return_results() const {
  const auto is_result = [](const Argument& argument) {
    return argument.on_host && argument.input.use != Use::read;
  };
  if (std::ranges::none_of(arguments_, is_result)) return;
  check_runtime(polygpuSimStreamSynchronize(simulated(context_.stream)));
  for (const Argument& argument : arguments_) {
    if (!is_result(argument)) continue;
    const Array& result = argument.input.array;
    std::memcpy(const_cast<void*>(result.data), argument.on_host->data(),
                argument.on_host->size() * bytes_of(result.type));
  }
}

}  // namespace polygpu::port::blas
