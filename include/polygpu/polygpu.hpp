// The whole host API. Files with device code also include <polygpu/kernel.hpp>.
#pragma once

#include <polygpu/buffer.hpp>
#include <polygpu/checker.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/copy_batch.hpp>
#include <polygpu/device.hpp>
#include <polygpu/device_group.hpp>
#include <polygpu/device_guard.hpp>
#include <polygpu/distribution.hpp>
#include <polygpu/error.hpp>
#include <polygpu/event.hpp>
#include <polygpu/gemm.hpp>
#include <polygpu/graph.hpp>
#include <polygpu/half.hpp>
#include <polygpu/link.hpp>
#include <polygpu/matmul.hpp>
#include <polygpu/matrix.hpp>
#include <polygpu/memory_pool.hpp>
#include <polygpu/npy.hpp>
#include <polygpu/span.hpp>
#include <polygpu/stream.hpp>
#include <polygpu/stream_pool.hpp>
#include <polygpu/units.hpp>
#include <polygpu/version.hpp>
