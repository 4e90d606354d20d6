// One call of BLAS on the simulator. A family's function lists the arguments in the order of the Fortran
// routine. From that one list come the checks, what the checker is told, and the call itself.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "compat/blas/context.hpp"
#include "compat/blas/sim/fortran.hpp"
#include "sim/library_work.hpp"

namespace polygpu::port::blas {

using Use = sim::Operand::Use;

/// An argument that is a scalar, a vector or a matrix.
struct Input {
  const char* name;
  Array array;
  Use use = Use::read;
};

/// What a routine's own arithmetic gets for one of a batch.
struct Arguments {
  FortranArguments for_fortran{};
  std::vector<View> views;  ///< Of the scalars, vectors and matrices, in their order.
};

class Routine {
 public:
  /// `name` is cuBLAS's without the prefix, and must last as long as the program.
  Routine(const Context& context, const char* name) : context_(context), name_(name) {}

  // Each adds an argument, and refuses one that is invalid. A vector also adds its increment, and a matrix,
  // a triangle or a band its leading dimension.
  Routine& number(int value);
  Routine& size(int count);
  Routine& option(Operation op);
  Routine& option(Fill fill);
  Routine& option(Diagonal diagonal);
  Routine& option(Side side);
  /// It is on the host or on the device, as the handle's pointer mode says.
  Routine& scalar(const Input& input, int count = 1);
  Routine& vector(const Input& input, int count, int increment);
  /// A vector of levels 2 and 3, whose increment may not be 0.
  Routine& moving_vector(const Input& input, int count, int increment);
  Routine& contiguous(const Input& input, std::int64_t count);
  Routine& matrix(const Input& input, int rows, int columns, int leading_dimension);
  /// One that `op` makes rows by columns.
  Routine& matrix(const Input& input, Operation op, int rows, int columns, int leading_dimension);
  Routine& triangle(const Input& input, Fill fill, Diagonal diagonal, int order, int leading_dimension);
  /// It has diagonals `below` and `above` the main one.
  Routine& band(const Input& input, int rows, int columns, int below, int above, int leading_dimension,
                Diagonal diagonal = stored_diagonal);

  Routine& batches(int count);
  /// Arguments of other types get copies in this one, or in its real part.
  Routine& computes_in(DataType type);
  /// Then the arguments are still checked, but nothing is touched.
  Routine& unless(bool has_nothing_to_do);

  /// How an output that `beta` scales is used. One that is overwritten need not be initialized.
  [[nodiscard]] Use use_with(const Array& beta) const;
  [[nodiscard]] bool is_known_zero(const Array& scalar) const;

  /// The name in lower case, which for a classic routine is Fortran's too.
  [[nodiscard]] FortranRoutine namesake() const;

  // Each queues the work. It waits for that if a result goes to the host.
  void call(const FortranRoutine& fortran);
  void call() { call(namesake()); }
  /// The last argument takes what the function returns.
  void evaluate(const FortranRoutine& fortran);
  void run(std::function<void(const Arguments&)> arithmetic);

 private:
  /// Part of an argument's memory, from `offset` elements on.
  struct Piece {
    std::int64_t offset;
    sim::Axes axes;
  };

  struct Argument {
    Input input{nullptr, {static_cast<const int*>(nullptr)}};
    std::optional<int> value{};  ///< In its place: a number, or a letter in the first byte.
    std::int64_t rows = 1, columns = 1;
    int increment = 1, leading_dimension = 0;
    bool passes_stride = false;
    std::vector<Piece> pieces{};
    std::shared_ptr<std::vector<Value>> on_host{};  ///< Storage for a scalar that the host gave or gets.
  };

  class Running;

  Routine& letter(int choice, std::string_view letters, const char* what);
  Routine& add_matrix(const Input& input, int rows, int columns, int leading_dimension,
                      std::vector<Piece> pieces);
  [[nodiscard]] std::vector<sim::Operand> operands() const;
  void return_results() const;

  const Context& context_;
  const char* name_;
  std::vector<Argument> arguments_;
  int batches_ = 1;
  std::optional<DataType> compute_type_;
  bool has_nothing_to_do_ = false;
};

/// Queues the work on the stream, or refuses the call.
void enqueue(Stream stream, sim::LibraryWork work);

/// For a scalar that the pointer mode puts there.
void require_on_host(const char* name, const void* scalar);

}  // namespace polygpu::port::blas
