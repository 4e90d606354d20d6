#pragma once

#include <polygpu/span.hpp>

/// values[i] *= gates[i] * sigmoid(gates[i])
void apply_gates(const polygpu::Stream& stream, polygpu::DeviceSpan<float> values,
                 polygpu::DeviceSpan<const float> gates);
