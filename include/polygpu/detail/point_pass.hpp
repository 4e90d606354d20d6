// The part of for_each_point() that needs no device compiler: it checks the arrays, finds their plan, and
// orders its launches around whatever brings the neighbours' points.
#pragma once

#include <polygpu/detail/nd_core.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace polygpu::detail {

enum class Use : std::uint8_t { read, write, read_around };

/// Lives for one call, on its thread.
class PointPass {
 public:
  PointPass(const char* name, std::size_t operands) : name_(name) { arrays_.reserve(operands); }

  /// Throws if the array does not go with the earlier ones.
  void add(const NdCore& array, Use use);
  /// Call it after the last add(). `tile` has the extents of what one thread takes.
  void plan(const Coordinates& tile, Domain domain);
  /// Calls `launch` for each launch, and then `finish`, which may join the streams.
  void run(const std::function<void(const PointLaunch&)>& launch, const std::function<void()>& finish) const;

  [[nodiscard]] const NdCore& first_array() const { return *arrays_.front().core; }
  [[nodiscard]] const std::vector<Stream>& streams() const { return first_array().team().streams; }
  [[nodiscard]] std::size_t blocks_at(std::size_t place) const { return plan_->blocks[place]; }
  /// Whether kernels read their neighbours' memory, and not their own halos.
  [[nodiscard]] bool reads_in_place() const noexcept { return reads_in_place_; }

  /// Throws unless a DeviceScalar's copies are in order with the arrays.
  void require_same_queue(std::size_t copies, std::size_t place, const Stream& of_copy) const;

 private:
  struct Operand {
    const NdCore* core;
    Use use;
  };

  const char* name_;
  std::vector<Operand> arrays_;
  std::vector<const NdCore*> stencilled_;  ///< Those that are read around the points, each once.
  const PointPlan* plan_ = nullptr;
  bool reads_in_place_ = true;
};

}  // namespace polygpu::detail
