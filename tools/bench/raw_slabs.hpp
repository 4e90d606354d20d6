// What a program that drives several GPUs by hand keeps: a stream and an event for each, and fields that are
// cut into equal slabs.
#pragma once

#include <polygpu/copy.hpp>
#include <polygpu/link.hpp>

#include <span>
#include <vector>

#include "raw_graph.hpp"
#include "row.hpp"

namespace bench::raw {

class Devices {
 public:
  /// Skips the row unless each device can reach the others' memory.
  explicit Devices(const pg::DeviceGroup& group) {
    for (const pg::Device device : group) {
      natives_.push_back(pg::native_handle(streams_.emplace_back(device)));
      native_events_.push_back(pg::native_handle(events_.emplace_back(device)));
      spans_gpus_ = spans_gpus_ || pg::native_ordinal(device) != pg::native_ordinal(group.primary());
      for (const pg::Device other : group) {
        if (other != device && pg::probe_link(device, other).route != pg::Route::direct)
          throw Skipped("its baseline needs peer access");
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return streams_.size(); }
  [[nodiscard]] const pg::Stream& stream(std::size_t place) const { return streams_[place]; }
  /// Makes that device current, and returns its stream.
  pg::NativeStream enter(std::size_t place) const {  // NOLINT(modernize-use-nodiscard)
    if (spans_gpus_) select(streams_[place].device());
    return natives_[place];
  }

  /// Each stream waits for the one before it and the one after it, in a ring.
  void join_neighbours() const {
    if (size() == 1) return;
    for (std::size_t place = 0; place < size(); ++place)
      check(POLYGPU_VENDOR(EventRecord)(native_events_[place], enter(place)));
    for (std::size_t place = 0; place < size(); ++place) {
      for (const std::size_t other : {place + size() - 1, place + 1})
        check(POLYGPU_VENDOR(StreamWaitEvent)(enter(place), native_events_[other % size()], 0));
    }
  }
  void join_at_first() const {
    for (std::size_t place = 1; place < size(); ++place)
      wait(natives_[0], enter(place), native_events_[place]);
  }
  void fork_from_first() const {
    check(POLYGPU_VENDOR(EventRecord)(native_events_[0], enter(0)));
    for (std::size_t place = 1; place < size(); ++place)
      check(POLYGPU_VENDOR(StreamWaitEvent)(enter(place), native_events_[0], 0));
  }
  void synchronize_all() const {
    for (const pg::NativeStream native : natives_) synchronize(native);
  }

  /// Captures what `enqueue` puts on all streams. Returns work that launches the graph, and waits for it.
  [[nodiscard]] Work as_graph(const Work& enqueue) const {
    const Graph graph = capture(enter(0), [&] {
      fork_from_first();
      enqueue();
      join_at_first();
      enter(0);
    });
    return [this, graph] {
      launch(graph, enter(0));
      synchronize(natives_[0]);
    };
  }

 private:
  std::vector<pg::Stream> streams_;
  std::vector<pg::Event> events_;
  std::vector<pg::NativeStream> natives_;
  std::vector<pg::NativeEvent> native_events_;
  bool spans_gpus_ = false;
};

class Slabs {
 public:
  Slabs(const Devices& devices, std::size_t points) : slab_points_(points / devices.size()) {
    for (std::size_t place = 0; place < devices.size(); ++place)
      slabs_.emplace_back(devices.stream(place), slab_points_);
  }

  /// The slabs form a ring.
  float* operator[](std::size_t place) { return slabs_[place % slabs_.size()].data(); }

  void scatter(std::span<const float> whole) {
    for (std::size_t place = 0; pg::DeviceBuffer<float> & slab : slabs_) {
      pg::copy(slab.stream(), whole.subspan(place++ * slab_points_, slab_points_), slab);
      slab.stream().synchronize();
    }
  }
  void gather(std::span<float> whole) const {
    for (std::size_t place = 0; const pg::DeviceBuffer<float>& slab : slabs_)
      pg::copy(slab.stream(), slab, whole.subspan(place++ * slab_points_, slab_points_));
  }

 private:
  std::size_t slab_points_;
  std::vector<pg::DeviceBuffer<float>> slabs_;
};

}  // namespace bench::raw
