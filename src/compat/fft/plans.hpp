#pragma once

#include <memory>

#include "compat/fft/transform.hpp"

namespace polygpu::port::fft {

/// What a handle stands for.
struct Plan {
  std::shared_ptr<Transform> transform;  ///< Null until the plan is made.
  cudaStream_t stream = nullptr;
  bool allocates_work_area = true;
  std::size_t work_bytes = 0;
  void* work_area =
      nullptr;  ///< The program's own. Nothing is stored there, but the checker sees it written.
};

/// A copy of a plan that has been made. Throws a Failure for any other handle.
Plan made_plan(cufftHandle handle);

}  // namespace polygpu::port::fft
