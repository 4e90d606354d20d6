// Turns the signals that a kernel causes into a GPU's errors. All others go to the handler that was there.
#pragma once

namespace polygpu::sim {

/// A host thread calls it each time before it runs a kernel's blocks. Test frameworks put their own handlers
/// in and take them out again for each test, so once would not do.
void catch_kernel_signals();

}  // namespace polygpu::sim
