#pragma once

#include "compiler/source/edits.hpp"
#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {

/// The preprocessor's output for one side, as it has been read.
struct OutlinedCode {
  const source::Code& code;
  const source::Outline& outline;
};

/// Gives the host's kernels the __launch_bounds__ of the device's pass, which are those that count. The
/// host's constants are the only ones at hand, so a kernel gets no bound if that names one that differs
/// between the two.
void take_device_bounds(OutlinedCode host, OutlinedCode device, source::Edits& host_edits);

}  // namespace polygpu::rewrite
