// Kernels on buffers.
#include <polygpu/link.hpp>

#include "operations/common.hpp"

namespace random_programs {
namespace {

/// Whether a kernel on `device` may be given that buffer.
bool is_within_reach(Executor& executor, std::size_t device, const BufferName& buffer) {
  if (buffer.is_pinned || buffer.device() == device) return true;
  const pg::Device here = executor.device(device);
  const pg::Device there = executor.device(buffer.device());
  return pg::probe_link(here, there).route == pg::Route::direct &&
         pg::probe_link(there, here).route == pg::Route::direct;
}

/// Mixes one range into another. Either may be on a peer, and with a lambda in pinned memory.
struct Launch {
  static Launch choose(Choices& choices) {
    const bool by_lambda = choices.dice.percent(50);
    const BufferName destination = by_lambda ? choices.buffer() : choices.device_buffer();
    const BufferName source = choices.buffer_where([&](const BufferName& buffer) {
      return buffer.number != destination.number && (by_lambda || !buffer.is_pinned);
    });
    const auto [from, to] = choices.ranges_in(source, destination);
    return {choices.stream_near(destination.device()), from, to, by_lambda};
  }
  [[nodiscard]] std::string text() const {
    return concat("mix ", to_text(from), " into ", to_text(to), " on ", to_text(stream),
                  by_lambda ? ", by a lambda" : ", by span arguments");
  }
  void run(Executor& executor) const {
    if (!is_within_reach(executor, stream.device, from.buffer) ||
        !is_within_reach(executor, stream.device, to.buffer))
      executor.skip();
    const SharedQueue queue = executor.queue(stream);
    const Memory source = executor.read(queue, from.buffer);
    const Memory destination = executor.write(queue, to.buffer);
    if (!by_lambda)
      return mix_by_spans(queue->stream, row_of(on_device(source), from), row_of(on_device(destination), to));
    const Value* const added = declare_use(queue->stream, source, from);
    mix_by_lambda(queue->stream, added, declare_use(queue->stream, destination, to), to.size());
  }
  void predict(Model& model) const { model.write(to, mixed(model.read(to), model.read(from))); }

  StreamName stream;
  Slice from, to;
  bool by_lambda;
};

}  // namespace

Family launch_family() { return {60, {kind<Launch>(8)}}; }

}  // namespace random_programs
