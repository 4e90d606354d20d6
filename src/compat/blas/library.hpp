// The library beneath: the other vendor's BLAS on a GPU, and OpenBLAS on the simulator. Those in vendor/ and
// sim/ define these.
#pragma once

#include "compat/blas/context.hpp"

namespace polygpu::port::blas {

bool has_library();
/// Says what to install.
[[noreturn]] void refuse_without_library();

/// Makes and destroys what the library keeps for a handle.
void open_handle(Context& context);
void close_handle(Context& context);

/// Tells the library of one of the handle's settings.
enum class Setting : std::uint8_t { stream, pointer_mode, math_mode, atomics_mode };
void pass_on(const Context& context, Setting changed);
void lend_workspace(const Context& context, void* workspace, std::size_t bytes);

}  // namespace polygpu::port::blas
