// Comes before every ported file of the hip backend on an NVIDIA GPU, where HIP's own headers serve.
#pragma once

#include <polygpu/backend/runtime.hpp>
#include <polygpu/port/hip_language.hpp>
#include <polygpu/port/missing_in_hip_on_cuda.hpp>
