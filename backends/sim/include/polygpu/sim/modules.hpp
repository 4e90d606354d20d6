// What the driver API needs of a loaded module beyond the seam.
#pragma once

namespace polygpu::backend {
struct OpaqueModule;
}  // namespace polygpu::backend

namespace polygpu::sim {

/// The address of the function or the variable that a GPU's compiler gives that name, or null. A variable's
/// is the one that the runtime's symbol calls take.
const void* find_symbol(const backend::OpaqueModule& module, const char* name);

}  // namespace polygpu::sim
