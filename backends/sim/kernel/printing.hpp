#pragma once

namespace polygpu::sim {

/// Passes on what kernels have printed. As on a GPU, that happens when the host waits for them.
void flush_printed();

}  // namespace polygpu::sim
