#include "compat/blas/sim/fortran.hpp"

#include <mutex>
#include <tuple>

#include "compat/blas/library.hpp"
#include "seam/observation.hpp"
#include "sim/open_blas.hpp"

namespace polygpu::port::blas {
namespace {

template <class Result>
Result call_fortran(void (*address)(), const FortranArguments& arguments) {
  const std::scoped_lock lock(sim::open_blas().mutex);
  return std::apply(
      [&](auto... each) { return reinterpret_cast<Result (*)(decltype(each)...)>(address)(each...); },
      arguments);
}

}  // namespace

std::string fortran_name(DataType type, std::string_view family) {
  const bool is_double = type == CUDA_R_64F || type == CUDA_C_64F;
  if (is_complex(type)) return text::concat(is_double ? 'z' : 'c', family);
  return text::concat(is_double ? 'd' : 's', family);
}

FortranRoutine::FortranRoutine(const std::string& name)
    : address_(sim::open_blas().file.find<void()>((name + '_').c_str())) {
  if (address_ == nullptr)
    refuse(not_supported, "the installed OpenBLAS has no ", name, ". It needs one with LAPACK");
}

void FortranRoutine::call(const FortranArguments& arguments) const {
  call_fortran<void>(address_, arguments);
}

Value FortranRoutine::evaluate(const FortranArguments& arguments, DataType result) const {
  switch (result) {
    case CUDA_R_32I: return call_fortran<int>(address_, arguments);
    case CUDA_R_32F: return call_fortran<float>(address_, arguments);
    case CUDA_R_64F: return call_fortran<double>(address_, arguments);
    case CUDA_C_32F: return {call_fortran<std::complex<float>>(address_, arguments)};
    default: return call_fortran<Value>(address_, arguments);
  }
}

bool has_library() {
  const backend::Unobserved unobserved;  // Loading it starts threads, which are none of the program's.
  return sim::open_blas().sgemm != nullptr;
}

void refuse_without_library() {
  if (!sim::open_blas().has_room)
    refuse(not_supported, "it needs OpenBLAS, and ulimit leaves that too little memory");
  refuse(not_supported,
         "the simulator needs OpenBLAS for it. Install that, as Debian's libopenblas0 or conda-forge's "
         "libopenblas");
}

}  // namespace polygpu::port::blas
