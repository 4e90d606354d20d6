// Solves A x = b by conjugate gradients, where A is the seven-point Laplacian with zeros around the cube.
#pragma once

#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

namespace pg = polygpu;

using Field = pg::NdArray<double, 3>;
using Stencil = pg::Around<double, 3>;

POLYGPU_DEVICE inline double laplacian(const Stencil& at) {
  return 6 * at.centre() - at(-1, 0, 0) - at(1, 0, 0) - at(0, -1, 0) - at(0, 1, 0) - at(0, 0, -1) -
         at(0, 0, 1);
}

/// Once the residual is exactly zero, further iterations must change nothing.
POLYGPU_DEVICE inline double ratio(double above, double below) { return below > 0 ? above / below : 0; }

struct ConjugateGradients {
  /// Starts from the present x. The fields and the scalars are named as in the textbooks.
  void start() {
    pg::for_each_point(pg::around(x), b, pg::writing(r), pg::sum_into(rr),
                       [] POLYGPU_DEVICE(const Stencil& at, double b_i, double& r_i, double& sum) {
                         r_i = b_i - laplacian(at);
                         sum += r_i * r_i;
                       });
    p.copy_from(r);
  }

  /// The sums never leave the devices, so nothing here waits. The caller then swaps `rr` and `next_rr`.
  void iterate() {
    pg::for_each_point(pg::around(p), pg::writing(q), pg::sum_into(pq),
                       [] POLYGPU_DEVICE(const Stencil& at, double& q_i, double& sum) {
                         q_i = laplacian(at);
                         sum += at.centre() * q_i;
                       });
    pg::for_each_point(rr, pq, p, q, pg::updating(x), pg::updating(r), pg::sum_into(next_rr),
                       [] POLYGPU_DEVICE(double old, double curvature, double p_i, double q_i, double& x_i,
                                         double& r_i, double& sum) {
                         x_i += ratio(old, curvature) * p_i;
                         r_i -= ratio(old, curvature) * q_i;
                         sum += r_i * r_i;
                       });
    pg::for_each_point(rr, next_rr, r, pg::updating(p),
                       [] POLYGPU_DEVICE(double old, double next, double r_i, double& p_i) {
                         p_i = r_i + ratio(next, old) * p_i;
                       });
  }

  Field& x;
  const Field& b;
  Field r = Field::like(x), p = Field::like(x), q = Field::like(x);
  pg::DeviceScalar<double> rr{x}, next_rr{x}, pq{x};
};
