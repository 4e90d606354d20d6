#include <polygpu/kernel.hpp>

#include "kernels.hpp"

void apply_gates(const polygpu::Stream& stream, polygpu::DeviceSpan<float> values,
                 polygpu::DeviceSpan<const float> gates) {
  const auto gated = [] POLYGPU_DEVICE(float value, float gate) { return value * gate / (1 + expf(-gate)); };
  polygpu::transform(stream, gated, values, values, gates);
}
