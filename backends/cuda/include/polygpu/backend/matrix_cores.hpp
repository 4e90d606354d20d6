#pragma once

#include <polygpu/backend/kernel_language.hpp>
#include <polygpu/backend/nvidia_matrix_cores.hpp>
