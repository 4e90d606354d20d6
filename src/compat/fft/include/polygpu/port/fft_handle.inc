// One dialect's handle for a plan, on the other vendor's library. NVIDIA's is a number and AMD's a pointer,
// and programs set and compare theirs with 0, -1, NULL or nullptr. This one takes them all.
//
// The includer defines PG_OURS(name) and PG_VENDORS(name), which give a name each side's prefix.

#include <cstdint>
#include <type_traits>

struct PG_OURS(Handle) {
  PG_VENDORS(Handle) native;

  PG_OURS(Handle)() = default;
  template <class Value, class = std::enable_if_t<std::is_scalar<Value>::value>>
  PG_OURS(Handle)(Value value)
      : native((PG_VENDORS(Handle))(std::intptr_t)value) {}  // NOLINT(performance-no-int-to-ptr)

  operator PG_VENDORS(Handle)() const { return native; }

  template <class Value>
  auto operator==(Value value) const -> decltype(PG_OURS(Handle)(value), true) {
    return native == PG_OURS(Handle)(value).native;
  }
  template <class Value>
  auto operator!=(Value value) const -> decltype(PG_OURS(Handle)(value), true) {
    return native != PG_OURS(Handle)(value).native;
  }
};

// The calls that take a handle's address. The others take the handle, which converts.
#define PG_NATIVE(plan) (plan != nullptr ? &plan->native : nullptr)
inline PG_VENDORS(Result) PG_OURS(Create)(PG_OURS(Handle) * plan) {
  return PG_VENDORS(Create)(PG_NATIVE(plan));
}
inline PG_VENDORS(Result) PG_OURS(Plan1d)(PG_OURS(Handle) * plan, int nx, PG_VENDORS(Type) type, int batch) {
  return PG_VENDORS(Plan1d)(PG_NATIVE(plan), nx, type, batch);
}
inline PG_VENDORS(Result) PG_OURS(Plan2d)(PG_OURS(Handle) * plan, int nx, int ny, PG_VENDORS(Type) type) {
  return PG_VENDORS(Plan2d)(PG_NATIVE(plan), nx, ny, type);
}
inline PG_VENDORS(Result)
    PG_OURS(Plan3d)(PG_OURS(Handle) * plan, int nx, int ny, int nz, PG_VENDORS(Type) type) {
  return PG_VENDORS(Plan3d)(PG_NATIVE(plan), nx, ny, nz, type);
}
inline PG_VENDORS(Result) PG_OURS(PlanMany)(PG_OURS(Handle) * plan, int rank, int* lengths, int* in_embed,
                                            int in_stride, int in_distance, int* out_embed, int out_stride,
                                            int out_distance, PG_VENDORS(Type) type, int batch) {
  return PG_VENDORS(PlanMany)(PG_NATIVE(plan), rank, lengths, in_embed, in_stride, in_distance, out_embed,
                              out_stride, out_distance, type, batch);
}

#undef PG_NATIVE
#undef PG_OURS
#undef PG_VENDORS
