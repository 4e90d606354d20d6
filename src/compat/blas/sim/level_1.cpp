// Routines on vectors. As in all BLAS, a count that is not positive is no error, and leaves nothing to do.
#include <algorithm>
#include <initializer_list>

#include "compat/blas/sim/families.hpp"

namespace polygpu::port::blas::families {
namespace {

/// These routines also take an increment that is not positive for an empty vector.
int count_if_rising(int n, int incx) { return incx > 0 ? std::max(n, 0) : 0; }

Routine& list_norm(Routine& routine, int n, Array x, int incx, Array result) {
  n = count_if_rising(n, incx);
  return routine.number(n).vector({"x", x}, n, incx).scalar({"result", result, Use::write});
}

Routine& list_axpy(Routine& routine, int n, Array alpha, Array x, int incx, Array y, int incy) {
  return routine.unless(n <= 0)
      .number(n)
      .scalar({"alpha", alpha})
      .vector({"x", x}, n, incx)
      .vector({"y", y, Use::update}, n, incy);
}

Routine& list_dot(Routine& routine, int n, Array x, int incx, Array y, int incy, Array result) {
  return routine.number(n)
      .vector({"x", x}, n, incx)
      .vector({"y", y}, n, incy)
      .scalar({"result", result, Use::write});
}

/// Programs scale by 0 to clear a vector.
Routine& list_scal(Routine& routine, int n, Array alpha, Array x, int incx) {
  return routine.unless(count_if_rising(n, incx) == 0)
      .number(n)
      .scalar({"alpha", alpha})
      .vector({"x", x, routine.use_with(alpha)}, n, incx);
}

Routine& list_pair(Routine& routine, int n, Array x, int incx, Array y, int incy) {
  return routine.unless(n <= 0)
      .number(n)
      .vector({"x", x, Use::update}, n, incx)
      .vector({"y", y, Use::update}, n, incy);
}

/// The vectors of an Ex form have one type: that of the execution, or one of 16 bits with float.
void choose_execution(Routine& routine, DataType execution, std::initializer_list<DataType> vectors) {
  const DataType first = *vectors.begin();
  const bool is_plain = first == execution &&
                        (is_complex(first) ? first != CUDA_C_8I : first == CUDA_R_32F || first == CUDA_R_64F);
  const bool is_narrow = (first == CUDA_R_16F || first == CUDA_R_16BF) && execution == CUDA_R_32F;
  if ((!is_plain && !is_narrow) || std::ranges::count(vectors, first) != std::ssize(vectors))
    refuse(not_supported,
           "the types of the vectors do not go with each other and with the type of the execution");
  routine.computes_in(execution);
}

void require_scalar_type(DataType given, DataType needed) {
  if (given != needed) refuse(not_supported, "the type of a scalar does not go with those of the vectors");
}

void mixed_dot(Routine& routine, const char* complex_family, int n, Array x, int incx, Array y, int incy,
               Array result, DataType execution) {
  choose_execution(routine, execution, {x.type, y.type, result.type});
  list_dot(routine, n, x, incx, y, incy, result)
      .evaluate({execution, is_complex(execution) ? complex_family : "dot"});
}

}  // namespace

void index_of_extreme(Routine& routine, int n, Array x, int incx, Array result) {
  norm(routine, n, x, incx, result);
}

void norm(Routine& routine, int n, Array x, int incx, Array result) {
  list_norm(routine, n, x, incx, result).evaluate(routine.namesake());
}

void axpy(Routine& routine, int n, Array alpha, Array x, int incx, Array y, int incy) {
  list_axpy(routine, n, alpha, x, incx, y, incy).call();
}

void copy(Routine& routine, int n, Array x, int incx, Array y, int incy) {
  routine.unless(n <= 0).number(n).vector({"x", x}, n, incx).vector({"y", y, Use::write}, n, incy).call();
}

void swap(Routine& routine, int n, Array x, int incx, Array y, int incy) {
  list_pair(routine, n, x, incx, y, incy).call();
}

void dot(Routine& routine, int n, Array x, int incx, Array y, int incy, Array result) {
  list_dot(routine, n, x, incx, y, incy, result).evaluate(routine.namesake());
}

void scal(Routine& routine, int n, Array alpha, Array x, int incx) {
  list_scal(routine, n, alpha, x, incx).call();
}

void rot(Routine& routine, int n, Array x, int incx, Array y, int incy, Array c, Array s) {
  list_pair(routine, n, x, incx, y, incy).scalar({"c", c}).scalar({"s", s}).call();
}

void rotg(Routine& routine, Array a, Array b, Array c, Array s) {
  routine.scalar({"a", a, Use::update})
      .scalar({"b", b, Use::update})
      .scalar({"c", c, Use::write})
      .scalar({"s", s, Use::write})
      .call();
}

// The parameters are a flag and a 2 by 2 matrix.
constexpr int rotm_parameters = 5;

void rotm(Routine& routine, int n, Array x, int incx, Array y, int incy, Array param) {
  list_pair(routine, n, x, incx, y, incy).scalar({"param", param}, rotm_parameters).call();
}

void rotmg(Routine& routine, Array d1, Array d2, Array x1, Array y1, Array param) {
  routine.scalar({"d1", d1, Use::update}).scalar({"d2", d2, Use::update}).scalar({"x1", x1, Use::update});
  routine.scalar({"y1", y1}).scalar({"param", param, Use::write}, rotm_parameters).call();
}

void mixed_axpy(Routine& routine, int n, const void* alpha, DataType alpha_type, const void* x,
                DataType x_type, int incx, void* y, DataType y_type, int incy, DataType execution) {
  choose_execution(routine, execution, {x_type, y_type});
  require_scalar_type(alpha_type, execution);
  list_axpy(routine, n, {alpha, alpha_type}, {x, x_type}, incx, {y, y_type}, incy).call({execution, "axpy"});
}

void mixed_dotu(Routine& routine, int n, const void* x, DataType x_type, int incx, const void* y,
                DataType y_type, int incy, void* result, DataType result_type, DataType execution) {
  mixed_dot(routine, "dotu", n, {x, x_type}, incx, {y, y_type}, incy, {result, result_type}, execution);
}

void mixed_dotc(Routine& routine, int n, const void* x, DataType x_type, int incx, const void* y,
                DataType y_type, int incy, void* result, DataType result_type, DataType execution) {
  mixed_dot(routine, "dotc", n, {x, x_type}, incx, {y, y_type}, incy, {result, result_type}, execution);
}

// For a complex vector, cuBLAS's releases differ on whether the execution's type is real.
void mixed_nrm2(Routine& routine, int n, const void* x, DataType x_type, int incx, void* result,
                DataType result_type, DataType execution) {
  if (is_complex(x_type) && execution == real_part_of(x_type)) execution = x_type;
  choose_execution(routine, execution, {x_type});
  require_scalar_type(result_type, real_part_of(x_type));
  const std::string family = is_complex(execution) ? fortran_name(execution, "nrm2") : "nrm2";
  list_norm(routine, n, {x, x_type}, incx, {result, result_type}).evaluate({real_part_of(execution), family});
}

void mixed_rot(Routine& routine, int n, void* x, DataType x_type, int incx, void* y, DataType y_type,
               int incy, const void* c, const void* s, DataType cs_type, DataType execution) {
  choose_execution(routine, execution, {x_type, y_type});
  const bool has_real_sine = is_complex(x_type) && !is_complex(cs_type);
  require_scalar_type(cs_type, has_real_sine ? real_part_of(x_type) : x_type);
  list_pair(routine, n, {x, x_type}, incx, {y, y_type}, incy)
      .scalar({"c", {c, real_part_of(cs_type)}})
      .scalar({"s", {s, cs_type}});
  routine.call({execution, has_real_sine ? fortran_name(cs_type, "rot") : "rot"});
}

void mixed_scal(Routine& routine, int n, const void* alpha, DataType alpha_type, void* x, DataType x_type,
                int incx, DataType execution) {
  choose_execution(routine, execution, {x_type});
  require_scalar_type(alpha_type, execution);
  list_scal(routine, n, {alpha, alpha_type}, {x, x_type}, incx).call({execution, "scal"});
}

}  // namespace polygpu::port::blas::families
