// cuBLASLt and hipBLASLt, for the products that end in a bias or an activation.
#include <algorithm>
#include <memory>
#include <vector>

#include "blas_dialect.hpp"
#include "common/blas_functions.hpp"
#include "common/shared_library.hpp"
#include "seam/blas.hpp"

namespace polygpu::backend {
namespace {

namespace lt = blas_lt;

/// The loaded library's functions, null where they are missing. It never changes, so any thread may use it.
struct BlasLtLibrary {
  template <class Function>
  [[nodiscard]] Function* find(const std::string& name) {
    auto* found = file.find<Function>((dialect.prefix + name).c_str());
    is_complete = is_complete && found != nullptr;
    return found;
  }

  /// The functions for one kind of descriptor.
  template <class Create>
  struct Kind {
    Kind(BlasLtLibrary& library, const std::string& name)
        : create(library.find<Create>(name + "Create")),
          set(library.find<lt::SetAttribute>(name + "SetAttribute")),
          destroy(library.find<lt::DestroyDescriptor>(name + "Destroy")) {}

    Create* create;
    lt::SetAttribute* set;
    lt::DestroyDescriptor* destroy;
  };

  BlasDialect blas = blas_dialect();
  BlasLtDialect dialect = blas_lt_dialect();
  SharedLibrary file{dialect.files};
  bool is_complete = true;
  lt::Create* create = find<lt::Create>("Create");
  lt::FindAlgorithms* find_algorithms = find<lt::FindAlgorithms>("MatmulAlgoGetHeuristic");
  lt::Matmul* matmul = find<lt::Matmul>("Matmul");
  Kind<lt::CreateLayout> layouts{*this, "MatrixLayout"};
  Kind<lt::CreateOperation> operations{*this, "MatmulDesc"};
  Kind<lt::CreatePreference> preferences{*this, "MatmulPreference"};
};

const BlasLtLibrary& blas_lt_library() {
  static const BlasLtLibrary& loaded = *new BlasLtLibrary;
  return loaded;
}

/// Owns one of the library's descriptors. The first call to fail leaves its status in `code`, which several
/// descriptors share, and no call is made after that.
class LtDescriptor {
 public:
  template <class Kind, class... Arguments>
  LtDescriptor(int& code, const Kind& kind, Arguments... arguments)
      : code_(code), set_(kind.set), descriptor_(nullptr, kind.destroy) {
    lt::Descriptor made = nullptr;
    if (code_ == 0) code_ = kind.create(&made, arguments...);
    descriptor_.reset(made);
  }

  template <class Value>
  void set(int attribute, Value value) {
    if (code_ == 0) code_ = set_(get(), attribute, static_cast<const void*>(&value), sizeof value);
  }

  [[nodiscard]] lt::Descriptor get() const { return descriptor_.get(); }

 private:
  int& code_;
  lt::SetAttribute* set_;
  std::unique_ptr<lt::OpaqueDescriptor, lt::DestroyDescriptor*> descriptor_;
};

int lt_type_of(detail::Scalar scalar) {
  if (scalar == detail::Scalar::float16) return lt::float16;
  return scalar == detail::Scalar::bfloat16 ? lt::bfloat16 : lt::float32;
}

/// For an operand that op() makes `rows` by `columns`.
LtDescriptor describe_operand(int& code, int type, const BlasProduct::Operand& operand, int rows, int columns,
                              int batches) {
  const BlasLtLibrary& loaded = blas_lt_library();
  if (operand.transposed) std::swap(rows, columns);
  LtDescriptor layout(code, loaded.layouts, type, static_cast<std::uint64_t>(rows),
                      static_cast<std::uint64_t>(columns), std::int64_t{operand.leading_dimension});
  if (batches == 1) return layout;
  layout.set(loaded.dialect.batch_count, std::int32_t{batches});
  layout.set(loaded.dialect.batch_stride, operand.batch_stride);
  return layout;
}

LtDescriptor describe_operation(int& code, const BlasProduct& product, const BlasEpilogue& epilogue) {
  const BlasLtLibrary& loaded = blas_lt_library();
  LtDescriptor operation(code, loaded.operations, loaded.dialect.compute_float32, lt::float32);
  operation.set(loaded.dialect.a_operation, loaded.blas.operation(product.a));
  operation.set(loaded.dialect.b_operation, loaded.blas.operation(product.b));
  operation.set(loaded.dialect.epilogue, (epilogue.bias != nullptr ? lt::adds_bias : 0) |
                                             (epilogue.applies_relu ? lt::applies_relu : 0) |
                                             (epilogue.applies_gelu ? lt::applies_gelu : 0));
  if (epilogue.bias != nullptr) operation.set(loaded.dialect.bias, epilogue.bias);
  return operation;
}

/// All that the library needs to know of a product. `code` is as for LtDescriptor.
struct LtProduct {
  LtProduct(int& code, const BlasProduct& product, const BlasEpilogue& epilogue)
      : operation(describe_operation(code, product, epilogue)),
        a(describe_operand(code, lt_type_of(product.input), product.a, product.m, product.k,
                           product.batches)),
        b(describe_operand(code, lt_type_of(product.input), product.b, product.k, product.n,
                           product.batches)),
        c(describe_operand(code, product.is_c_narrow ? lt_type_of(product.input) : lt::float32,
                           {product.c, product.c_leading_dimension, false, product.c_batch_stride}, product.m,
                           product.n, product.batches)) {}

  LtDescriptor operation, a, b, c;
};

}  // namespace

bool has_blas_lt() noexcept { return blas_lt_library().is_complete; }

Status create_blas_lt(BlasLt& handle) noexcept {
  return blas_lt_library().blas.status_of(blas_lt_library().create(&handle));
}

std::vector<BlasAlgorithm> propose_algorithms(BlasLt handle, const BlasProduct& product,
                                              const BlasEpilogue& epilogue, std::size_t wanted) {
  const BlasLtLibrary& loaded = blas_lt_library();
  int code = 0;
  const auto [operation, a, b, c] = LtProduct(code, product, epilogue);
  LtDescriptor preference(code, loaded.preferences);
  preference.set(lt::max_workspace_bytes, std::uint64_t{epilogue.workspace.size()});
  for (const int attribute : loaded.dialect.alignments)
    preference.set(attribute, std::uint32_t{epilogue_alignment});

  const std::size_t words = loaded.dialect.candidate_words;
  std::vector<lt::CandidateWord> candidates(wanted * words);
  int found = 0;
  if (code == 0) {
    code = loaded.find_algorithms(handle, operation.get(), a.get(), b.get(), c.get(), c.get(),
                                  preference.get(), static_cast<int>(wanted), candidates.data(), &found);
  }
  std::vector<BlasAlgorithm> algorithms(code == 0 ? static_cast<std::size_t>(found) : 0);
  for (std::size_t i = 0; i < algorithms.size(); ++i)
    std::copy_n(&candidates[i * words], words, algorithms[i].words.begin());
  return algorithms;
}

Status multiply(BlasLt handle, const BlasProduct& product, const BlasEpilogue& epilogue,
                const BlasAlgorithm& algorithm, Stream stream) noexcept {
  const BlasLtLibrary& loaded = blas_lt_library();
  int code = 0;
  const auto [operation, a, b, c] = LtProduct(code, product, epilogue);
  const auto alpha = static_cast<float>(product.alpha);
  const auto beta = static_cast<float>(product.beta);
  if (code == 0) {
    code = loaded.matmul(handle, operation.get(), &alpha, product.a.data, a.get(), product.b.data, b.get(),
                         &beta, product.c, c.get(), product.c, c.get(), algorithm.words.data(),
                         epilogue.workspace.data(), epilogue.workspace.size(), stream);
  }
  return loaded.blas.status_of(code);
}

}  // namespace polygpu::backend
