// Calls into OpenBLAS. Its Fortran interface takes everything by address, so one call serves all types.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <type_traits>

#include "compat/blas/arrays.hpp"
#include "compat/numbers/elements.hpp"

namespace polygpu::port::blas {

/// As many as any routine has. It ignores those that it does not have.
using FortranArguments = std::array<void*, 13>;

/// "saxpy" for float and "axpy".
std::string fortran_name(DataType type, std::string_view family);

/// A routine of OpenBLAS or of its LAPACK. Any thread may call it.
class FortranRoutine {
 public:
  /// Refuses one that the library lacks.
  explicit FortranRoutine(const std::string& name);
  FortranRoutine(DataType type, std::string_view family) : FortranRoutine(fortran_name(type, family)) {}

  void call(const FortranArguments& arguments) const;
  /// For a function that returns a `result`.
  [[nodiscard]] Value evaluate(const FortranArguments& arguments, DataType result) const;

  /// Pointers are passed as they are, and ints and chars by their address.
  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    call({address_for_fortran(arguments)...});
  }

 private:
  static void* address_for_fortran(int& number) { return &number; }
  static void* address_for_fortran(char& letter) { return &letter; }
  static void* address_for_fortran(const void* pointer) { return const_cast<void*>(pointer); }

  void (*address_)();
};

/// A number in one of OpenBLAS's types.
class FortranNumber {
 public:
  FortranNumber(DataType type, Value value) { store(&storage_, type, 0, value); }
  [[nodiscard]] const void* address() const { return &storage_; }

 private:
  Value storage_;
};

}  // namespace polygpu::port::blas
