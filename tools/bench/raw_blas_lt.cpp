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
constexpr int lt_r_32f = 0, lt_r_16bf = 14, lt_compute_32f = 68;
constexpr int lt_desc_epilogue = 7, lt_desc_bias_pointer = 8, lt_epilogue_bias = 4;
constexpr int lt_layout_batch_count = 5, lt_layout_batch_offset = 6;
constexpr int lt_preference_max_workspace_bytes = 1;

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
      operation_(create_lt("MatmulDesc", lt_compute_32f, lt_r_32f)),
      layout_(create_lt("MatrixLayout", lt_r_16bf, side, side, side)),
      workspace_(stream, 32 * mebibyte),
      proposals_(8) {
  set_attribute("MatmulDesc", operation_, lt_desc_epilogue, lt_epilogue_bias);
  set_attribute("MatmulDesc", operation_, lt_desc_bias_pointer, static_cast<const void*>(bias));
  set_attribute("MatrixLayout", layout_, lt_layout_batch_count, static_cast<int>(batches));
  set_attribute("MatrixLayout", layout_, lt_layout_batch_offset, side * side);
  const auto preference = create_lt("MatmulPreference");
  set_attribute("MatmulPreference", preference, lt_preference_max_workspace_bytes, workspace_.size());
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
