#pragma once

#include <vector>

#include "compat/fft/line_transform.hpp"
#include "compat/fft/problem.hpp"
#include "seam/observation.hpp"

namespace polygpu::port::fft {

/// Computes a Problem, in double precision whatever its types. A plan shares it with the work that it has
/// queued. mutex_ guards lines_, since streams of several devices may run that work.
class Transform {
 public:
  explicit Transform(Problem problem) : problem_(std::move(problem)) {}

  [[nodiscard]] const Problem& problem() const { return problem_; }

  void compute(const void* input, void* output, bool is_inverse);

 private:
  void transform_outer_dimensions(std::span<Complex> spectra);

  const Problem problem_;
  backend::PrivateMutex mutex_;
  std::vector<LineTransform> lines_;  ///< One for each dimension. A plan that never runs does not make them.
};

}  // namespace polygpu::port::fft
