#pragma once

#include <polygpu/detail/assignment_watch.hpp>
#include <polygpu/detail/nd_core.hpp>
#include <polygpu/nd_shape.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace polygpu {

/// A shard's points for kernels of your own, which take it by value. It owns nothing.
template <class T, int N>
struct NdView {
  /// The point at those coordinates, which count from the shard's first point. The halo lies below 0 and from
  /// the extents on. They are not checked.
  template <std::integral... Coordinates>
    requires(sizeof...(Coordinates) == N)
  POLYGPU_HOST_DEVICE T& operator()(Coordinates... coordinates) const noexcept {
    std::int64_t offset = 0;
    int axis = 0;
    ((offset += static_cast<std::int64_t>(coordinates) * strides[axis++]), ...);
    return data[offset];
  }

  T* data;  ///< The shard's first point.
  std::size_t extents[N];
  std::int64_t strides[N];  ///< In elements. The last is 1, and rows are padded.
};

/// The block of an NdArray that one device holds. It may have no points.
template <class T, int N>
class NdShard {
 public:
  [[nodiscard]] Device device() const noexcept { return stream().device(); }
  [[nodiscard]] const Stream& stream() const noexcept { return core_->team().streams[place_]; }
  /// Where the block starts along an axis of the whole array.
  [[nodiscard]] std::size_t first(int axis) const {
    return static_cast<std::size_t>(box().begin[slot_of(axis)]);
  }
  [[nodiscard]] std::size_t extent(int axis) const {
    return static_cast<std::size_t>(box().extents()[slot_of(axis)]);
  }
  /// The number of its points, without the halo.
  [[nodiscard]] std::size_t size() const noexcept { return box().size(); }

  /// For kernels on stream().
  [[nodiscard]] NdView<T, N> view() const {
    NdView<T, N> made{
        reinterpret_cast<T*>(core_->from_origin(place_).used_on({stream(), {}}).data()), {}, {}};
    for (int axis = 0; axis < N; ++axis) {
      made.extents[axis] = extent(axis);
      made.strides[axis] = core_->grid().placement().strides[slot_of(axis)];
    }
    return made;
  }
  /// With one dimension, the points follow one another.
  [[nodiscard]] DeviceSpan<T> span() const
    requires(N == 1)
  {
    return detail::retype<T>(core_->from_origin(place_)).subspan(0, size());
  }

  /// Fills the block from host memory that holds its points without gaps. Returns when that has been read.
  void upload(std::span<const T> points) const { core_->upload(place_, detail::region_of(points)); }
  /// Copies the block's points to host memory, without gaps. Returns when that has been filled.
  void download(std::span<T> points) const { core_->download(place_, detail::region_of(points)); }

 private:
  friend detail::Access;
  NdShard(const detail::NdCore* core, std::size_t place) noexcept : core_(core), place_(place) {}

  [[nodiscard]] const detail::Box& box() const noexcept { return core_->box(place_); }
  [[nodiscard]] std::size_t slot_of(int axis) const { return core_->grid().shape().slot_of(axis); }

  const detail::NdCore* core_;
  std::size_t place_;
};

/// An array of 1 to 4 dimensions that is cut into a block for each rank: each device of a group, or each rank
/// of a communicator, in whichever process. Compute on it with for_each_point() and <polygpu/algorithms.hpp>.
///
/// All arrays on a device share one stream, so their work needs no waits. With several processes, all must
/// make the same calls in the same order. An array, and those that were made like it, are for one thread at a
/// time.
template <class T, int N = 1>
class NdArray {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>, "elements are moved as bytes");
  using Contents = detail::NdCore::Contents;

 public:
  using value_type = T;

  /// The points and the halos start as zero bytes.
  NdArray(const DeviceGroup& group, const NdShape<N>& shape) : NdArray(team_of(group), shape) {}
  /// The same over a communicator's ranks. The array shares the communicator, and so keeps it alive.
  NdArray(const Communicator& ranks, const NdShape<N>& shape) : NdArray(team_of(ranks), shape) {}

  /// A one-dimensional array with so many points on each of this process's devices. `devices` is a
  /// DeviceGroup or a Communicator.
  template <class Devices>
  [[nodiscard]] static NdArray with_shard_sizes(const Devices& devices, const std::vector<std::size_t>& sizes)
    requires(N == 1)
  {
    return {detail::decompose(team_of(devices), sizes), Contents::zero};
  }

  /// A new array of zero bytes with the other's shape, shards and streams. Its element type may differ.
  template <class Other>
  [[nodiscard]] static NdArray like(const NdArray<Other, N>& other) {
    return {detail::Access::state(other)->decomposition, Contents::zero};
  }

  [[nodiscard]] NdShape<N> shape() const { return detail::Access::make<NdShape<N>>(state_->grid().shape()); }
  /// The number of points on all ranks.
  [[nodiscard]] std::size_t size() const noexcept { return state_->grid().shape().size(); }
  /// This process's devices.
  [[nodiscard]] const DeviceGroup& group() const noexcept { return state_->team().group; }
  /// One shard for each of this process's devices, in the group's order.
  [[nodiscard]] std::span<const NdShard<T, N>> shards() const noexcept { return shards_; }

  /// Fills this process's shards from host memory that holds the whole array, with the last axis fastest.
  /// Returns when that has been read.
  void scatter(std::span<const T> whole) { state_->scatter(detail::region_of(whole)); }
  /// Copies all points to host memory in that order. Throws if there are several processes.
  void gather(std::span<T> whole) const { state_->gather(detail::region_of(whole)); }

  /// Queues a copy of the points of an array with the same extents and ranks, however that is cut.
  void copy_from(const NdArray& other) { state_->copy_from(*other.state_); }
  /// Returns a copy of the points with other cuts, halos or boundaries.
  [[nodiscard]] NdArray redistribute(const NdShape<N>& shape) const {
    NdArray copy(state_->decomposition->team, shape);
    copy.copy_from(*this);
    return copy;
  }

  /// Queues the filling of every shard's halo, for kernels of your own. for_each_point() does not need it.
  void exchange_halos() { state_->exchange_halos(); }

  /// Writes the points to a .npy file, each rank its own. The file appears whole or not at all, and an
  /// earlier one stays until then. All processes must see one file system. Elements that are not numbers are
  /// saved as their bytes.
  void save(const std::string& path) const { state_->save(path, npy_element); }
  /// Reads the points from a .npy file with the array's extents, each rank its own. Numbers are converted,
  /// and one that does not fit is an error. After an error the array is as it was.
  void load(const std::string& path) { state_->load(path, npy_element); }

  /// Waits for the work on this process's shards.
  void synchronize() const { state_->team().synchronize(); }

 private:
  friend detail::Access;
  static constexpr detail::NpyElement npy_element{detail::element_type<T>(), std::is_same_v<T, bool>};

  NdArray(std::shared_ptr<detail::Team> team, const NdShape<N>& shape)
      : NdArray(detail::decompose(std::move(team), detail::Access::state(shape)), Contents::zero) {}
  NdArray(std::shared_ptr<const detail::Decomposition> decomposition, Contents contents)
      : state_(std::make_unique<detail::NdCore>(std::move(decomposition), sizeof(T), contents)) {
    for (std::size_t place = 0; place < group().size(); ++place)
      shards_.push_back(detail::Access::make<NdShard<T, N>>(state_.get(), place));
  }

  static std::shared_ptr<detail::Team> team_of(const DeviceGroup& group) {
    return std::make_shared<detail::Team>(detail::array_queues(group));
  }
  static std::shared_ptr<detail::Team> team_of(const Communicator& ranks) {
    return std::make_shared<detail::Team>(detail::array_queues(ranks.group()), ranks);
  }

  std::unique_ptr<detail::NdCore> state_;
  std::vector<NdShard<T, N>> shards_;
  detail::AssignmentWatch watch_;
};

}  // namespace polygpu
