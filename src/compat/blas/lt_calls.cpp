// The calls of the Lt form, up to the product itself.
#include <cstring>
#include <memory>

#include "compat/blas/library.hpp"
#include "compat/blas/lt_product.hpp"

namespace polygpu::port::blas {

#define PG_LT_CALL(name, parameters) Status name parameters POLYGPU_BLAS_SYMBOL(name);
#include <polygpu/port/blas_lt_calls.inc>

namespace {

using AttributeBytes = std::span<std::byte>;

[[noreturn]] void refuse_attribute(int number) { refuse(invalid_value, "there is no attribute ", number); }

#define PG_CASE(name, in_cuda, in_hip, Type, field, initial) \
  case in_cuda: return std::as_writable_bytes(std::span(&descriptor.field, 1));

AttributeBytes bytes_of_attribute(lt::Layout& descriptor, int number) {
  switch (number) {
#define PG_LAYOUT PG_CASE
#include <polygpu/port/blas_lt_attributes.inc>
    default: refuse_attribute(number);
  }
}

AttributeBytes bytes_of_attribute(lt::Matmul& descriptor, int number) {
  switch (number) {
#define PG_MATMUL PG_CASE
#include <polygpu/port/blas_lt_attributes.inc>
    default: refuse_attribute(number);
  }
}

AttributeBytes bytes_of_attribute(lt::Preference& descriptor, int number) {
  switch (number) {
#define PG_PREFERENCE PG_CASE
#include <polygpu/port/blas_lt_attributes.inc>
    default: refuse_attribute(number);
  }
}

#undef PG_CASE

void require_attribute_size(AttributeBytes attribute, std::size_t bytes) {
  if (bytes != attribute.size())
    refuse(invalid_value, "the attribute has ", attribute.size(), " bytes, not ", bytes);
}

template <class Descriptor>
Status set_attribute(const char* call, Descriptor* descriptor, int number, const void* value,
                     std::size_t bytes) {
  return run_call(call, [&] {
    const AttributeBytes attribute = bytes_of_attribute(output(descriptor), number);
    require_attribute_size(attribute, bytes);
    std::memcpy(attribute.data(), &output(static_cast<const std::byte*>(value)), bytes);
  });
}

/// With no bytes, it only says how many there are.
template <class Descriptor>
Status get_attribute(const char* call, Descriptor* descriptor, int number, void* value, std::size_t bytes,
                     std::size_t* written) {
  return run_call(call, [&] {
    const AttributeBytes attribute = bytes_of_attribute(output(descriptor), number);
    if (written != nullptr || bytes == 0) output(written) = attribute.size();
    if (bytes == 0) return;
    require_attribute_size(attribute, bytes);
    std::memcpy(&output(static_cast<std::byte*>(value)), attribute.data(), bytes);
  });
}

template <class Descriptor>
Status create_descriptor(const char* call, Descriptor** made, const Descriptor& contents) {
  return run_call(call, [&] {
    Descriptor*& place = output(made);
    place = new Descriptor(contents);
  });
}

template <class Descriptor>
Status init_descriptor(const char* call, Descriptor* descriptor, const Descriptor& contents) {
  return run_call(call, [&] { output(descriptor) = contents; });
}

template <class Descriptor>
Status destroy_descriptor(Descriptor* descriptor) {
  delete descriptor;
  return success;
}

lt::Layout layout_of(DataType type, std::uint64_t rows, std::uint64_t columns,
                     std::int64_t leading_dimension) {
  return {.type = static_cast<std::uint32_t>(type),
          .rows = rows,
          .columns = columns,
          .leading_dimension = leading_dimension};
}

/// With no layout of its own, C has D's.
lt::Product lt_product_of(lt::Matmul* matmul, lt::Layout* a, lt::Layout* b, lt::Layout* c, lt::Layout* d) {
  return {output(matmul), output(a), output(b), output(c != nullptr ? c : d), output(d)};
}

}  // namespace

Status LtCreate(Handle* handle) {
  return run_call("LtCreate", [&] {
    Handle& made = output(handle);
    auto context = std::make_unique<Context>();
    lt::open_lt_handle(*context);
    made = context.release();
  });
}

Status LtDestroy(Handle handle) {
  return run_call("LtDestroy", [&] { close_handle(*std::unique_ptr<Context>(&context_of(handle))); });
}

Status LtMatrixLayoutCreate(lt::Layout** layout, DataType type, std::uint64_t rows, std::uint64_t columns,
                            std::int64_t leading_dimension) {
  return create_descriptor(__func__, layout, layout_of(type, rows, columns, leading_dimension));
}

Status LtMatrixLayoutInit(lt::Layout* layout, DataType type, std::uint64_t rows, std::uint64_t columns,
                          std::int64_t leading_dimension) {
  return init_descriptor(__func__, layout, layout_of(type, rows, columns, leading_dimension));
}

Status LtMatmulDescCreate(lt::Matmul** matmul, ComputeType compute, DataType scale_type) {
  return create_descriptor(__func__, matmul, {.compute = compute, .scale_type = scale_type});
}

Status LtMatmulDescInit(lt::Matmul* matmul, ComputeType compute, DataType scale_type) {
  return init_descriptor(__func__, matmul, {.compute = compute, .scale_type = scale_type});
}

Status LtMatmulPreferenceCreate(lt::Preference** preference) {
  return create_descriptor(__func__, preference, {});
}
Status LtMatmulPreferenceInit(lt::Preference* preference) {
  return init_descriptor(__func__, preference, {});
}

#define PG_COMMON_CALLS(Name, Descriptor)                                                        \
  Status Name##Destroy(lt::Descriptor* descriptor) { return destroy_descriptor(descriptor); }    \
  Status Name##SetAttribute(lt::Descriptor* descriptor, lt::attribute::Of##Descriptor attribute, \
                            const void* value, std::size_t bytes) {                              \
    return set_attribute(__func__, descriptor, attribute, value, bytes);                         \
  }                                                                                              \
  Status Name##GetAttribute(lt::Descriptor* descriptor, lt::attribute::Of##Descriptor attribute, \
                            void* value, std::size_t bytes, std::size_t* written) {              \
    return get_attribute(__func__, descriptor, attribute, value, bytes, written);                \
  }
PG_COMMON_CALLS(LtMatrixLayout, Layout)
PG_COMMON_CALLS(LtMatmulDesc, Matmul)
PG_COMMON_CALLS(LtMatmulPreference, Preference)
#undef PG_COMMON_CALLS

Status LtMatmulAlgoGetHeuristic(Handle handle, lt::Matmul* matmul, lt::Layout* a, lt::Layout* b,
                                lt::Layout* c, lt::Layout* d, lt::Preference* preference, int wanted,
                                lt::Candidate* candidates, int* found) {
  return run_call(__func__, [&] {
    Context& context = context_of(handle);
    output(found) = 0;
    if (wanted <= 0) refuse(invalid_value, "no algorithm is asked for");
    *found = lt::find_candidates(context, lt_product_of(matmul, a, b, c, d), output(preference),
                                 {&output(candidates), static_cast<std::size_t>(wanted)});
  });
}

Status LtMatmul(Handle handle, lt::Matmul* matmul, const void* alpha, const void* a, lt::Layout* a_layout,
                const void* b, lt::Layout* b_layout, const void* beta, const void* c, lt::Layout* c_layout,
                void* d, lt::Layout* d_layout, const lt::Choice* choice, void* workspace,
                std::size_t workspace_bytes, Stream stream) {
  return run_call(__func__, [&] {
    Context& context = context_of(handle);
    lt::multiply(context, lt_product_of(matmul, a_layout, b_layout, c_layout, d_layout),
                 {alpha, a, b, beta, c, d}, choice, {workspace, workspace_bytes}, stream);
  });
}

}  // namespace polygpu::port::blas
