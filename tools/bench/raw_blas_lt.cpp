#include "raw_blas_lt.hpp"

#include "raw.hpp"
#include "raw_library.hpp"

namespace bench::raw {
namespace {

const Library& cublas_lt() {
#if defined(CUDART_VERSION)
  static const Library loaded("libcublasLt.so." + std::to_string(CUDART_VERSION / 1000));
#else
  static const Library loaded("cuBLASLt");
#endif
  return loaded;
}

// From cublasLt.h.
namespace lt {
constexpr int r_32f = 0, r_16bf = 14, compute_32f = 68;
constexpr int desc_epilogue = 7, desc_bias_pointer = 8, epilogue_bias = 4;
constexpr int layout_batch_count = 5, layout_batch_offset = 6;
constexpr int preference_max_workspace_bytes = 1;
}  // namespace lt

template <class... Arguments>
std::shared_ptr<void> create_lt(const std::string& kind, Arguments... arguments) {
  return cublas_lt().create("cublasLt" + kind + "Create", "cublasLt" + kind + "Destroy", arguments...);
}

template <class Value>
void set_attribute(const std::string& kind, const std::shared_ptr<void>& descriptor, int attribute,
                   Value value) {
  cublas_lt().call("cublasLt" + kind + "SetAttribute", descriptor.get(), attribute, &value, sizeof value);
}

}  // namespace

BiasedBatches::BiasedBatches(const pg::Stream& stream, std::size_t batches, std::size_t side,
                             const pg::BFloat16* bias)
    : handle_(create_lt("")),
      operation_(create_lt("MatmulDesc", lt::compute_32f, lt::r_32f)),
      layout_(create_lt("MatrixLayout", lt::r_16bf, side, side, side)),
      workspace_(stream, 32 * mebibyte),
      proposals_(8) {
  set_attribute("MatmulDesc", operation_, lt::desc_epilogue, lt::epilogue_bias);
  set_attribute("MatmulDesc", operation_, lt::desc_bias_pointer, static_cast<const void*>(bias));
  set_attribute("MatrixLayout", layout_, lt::layout_batch_count, static_cast<int>(batches));
  set_attribute("MatrixLayout", layout_, lt::layout_batch_offset, side * side);
  const auto preference = create_lt("MatmulPreference");
  set_attribute("MatmulPreference", preference, lt::preference_max_workspace_bytes, workspace_.size());
  int found = 0;
  cublas_lt().call("cublasLtMatmulAlgoGetHeuristic", handle_.get(), operation_.get(), layout_.get(),
                   layout_.get(), layout_.get(), layout_.get(), preference.get(),
                   static_cast<int>(proposals_.size()), proposals_.data(), &found);
  proposals_.resize(static_cast<std::size_t>(found));
}

void BiasedBatches::multiply(std::size_t algorithm, const pg::BFloat16* a, const pg::BFloat16* b,
                             pg::BFloat16* c) const {
  const float alpha = 1;
  const float beta = 0;
  void* layout = layout_.get();
  cublas_lt().call("cublasLtMatmul", handle_.get(), operation_.get(), &alpha, b, layout, a, layout, &beta, c,
                   layout, c, layout, &proposals_.at(algorithm), workspace_.data(), workspace_.size(),
                   pg::native_handle(workspace_.stream()));
}

}  // namespace bench::raw
