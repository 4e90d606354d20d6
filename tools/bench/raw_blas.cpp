#include "raw_blas.hpp"

#include <polygpu/version.hpp>

#include <dlfcn.h>

#include <string>
#include <utility>

#include "raw.hpp"
#include "row.hpp"

namespace bench::raw {
namespace {

#if defined(CUDART_VERSION)
std::string library_file() { return "libcublas.so." + std::to_string(CUDART_VERSION / 1000); }
std::string symbol_for(const char* function) { return std::string("cublas") + function + "_v2"; }
constexpr int not_transposed = 0;
#else
std::string library_file() { return pg::backend_name() == "hip" ? "libhipblas.so" : "a GPU's BLAS"; }
std::string symbol_for(const char* function) { return std::string("hipblas") + function; }
constexpr int not_transposed = 111;
#endif

constexpr float one = 1;
constexpr float zero = 0;

template <class... Arguments>
auto find(const std::string& symbol) {
  static void* const library = dlopen(library_file().c_str(), RTLD_NOW);
  void* function = library != nullptr ? dlsym(library, symbol.c_str()) : nullptr;
  if (function == nullptr)
    throw Skipped("its baseline needs " + (library != nullptr ? symbol : library_file()));
  return reinterpret_cast<int (*)(Arguments...)>(function);
}

void check_blas(int status) {
  if (status != 0)
    throw std::runtime_error("a baseline's BLAS call failed with status " + std::to_string(status));
}

std::shared_ptr<void> create(const std::string& create_symbol, const std::string& destroy_symbol) {
  void* handle = nullptr;
  check_blas(find<void**>(create_symbol)(&handle));
  return {handle, find<void*>(destroy_symbol)};
}

template <class Size>
auto find_gemm(const std::string& symbol) {
  return find<void*, int, int, Size, Size, Size, const float*, const float*, Size, const float*, Size,
              const float*, float*, Size>(symbol);
}

}  // namespace

Blas::Blas(const pg::Stream& stream) : handle_(create(symbol_for("Create"), symbol_for("Destroy"))) {
  check_blas(
      find<void*, pg::NativeStream>(symbol_for("SetStream"))(handle_.get(), pg::native_handle(stream)));
}

void Blas::multiply(Shape shape, const float* a, const float* b, float* c) const {
  static const auto gemm = find_gemm<int>(symbol_for("Sgemm"));
  const auto m = static_cast<int>(shape.rows);
  const auto n = static_cast<int>(shape.columns);
  const auto k = static_cast<int>(shape.depth);
  check_blas(gemm(handle_.get(), not_transposed, not_transposed, n, m, k, &one, b, n, a, k, &zero, c, n));
}

BlasXt::BlasXt(pg::Device device) : handle_(create("cublasXtCreate", "cublasXtDestroy")) {
  int ordinal = pg::native_ordinal(device);
  check_blas(find<void*, int, int*>("cublasXtDeviceSelect")(handle_.get(), 1, &ordinal));
}

void BlasXt::multiply(Shape shape, const float* a, const float* b, float* c, std::size_t tile) {
  const auto [m, n, k] = shape;
  if (std::exchange(tile_, tile) != tile)
    check_blas(find<void*, int>("cublasXtSetBlockDim")(handle_.get(), static_cast<int>(tile)));
  check_blas(find_gemm<std::size_t>("cublasXtSgemm")(handle_.get(), not_transposed, not_transposed, n, m, k,
                                                     &one, b, n, a, k, &zero, c, n));
}

}  // namespace bench::raw
