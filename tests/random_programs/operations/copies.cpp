// Copies and fills.
#include <polygpu/copy_batch.hpp>

#include <algorithm>
#include <future>
#include <latch>

#include "operations/common.hpp"

namespace random_programs {
namespace {

/// More than a GPU has slots for staged copies, so that the last copy takes a slot that an earlier one had.
constexpr std::size_t copies_to_use_every_slot = 10;

template <class From, class To>
void add_rows(pg::CopyBatch& batch, const From& from, const Slice& source, const To& to,
              const Slice& destination) {
  for (std::size_t row = 0; row < source.rows; ++row)
    batch.add(row_of(from, source, row), row_of(to, destination, row));
}

/// The shape of `slice` in host memory that has no gaps.
Slice packed(Slice slice) {
  slice.buffer.size = slice.size();
  return {slice.buffer, 0, slice.rows, slice.width, slice.width};
}

template <class From, class To>
void copy_or_batch(bool in_batch, const pg::Stream& stream, const From& from, const Slice& source,
                   const To& to, const Slice& destination) {
  if (!in_batch) return copy_slice(stream, from, source, to, destination);
  pg::CopyBatch batch;
  add_rows(batch, from, source, to, destination);
  pg::copy(stream, batch);
}

struct Copy {
  static Copy choose(Choices& choices) {
    const BufferName source = choices.buffer();
    const BufferName destination = choices.buffer_where(other_than(source));
    const auto [from, to] = choices.slices_in(source, destination);
    return {choices.stream_near(choices.dice.one_of({source, destination}).device()), from, to};
  }
  [[nodiscard]] std::string text() const {
    return concat("copy ", to_text(from), " to ", to_text(to), " on ", to_text(stream));
  }
  void run(Executor& executor) const {
    const SharedQueue queue = executor.queue(stream);
    const Memory source = executor.read(queue, from.buffer);
    copy_between_buffers(queue->stream, source, from, executor.write(queue, to.buffer), to);
  }
  void predict(Model& model) const { model.write(to, model.read(from)); }

  StreamName stream;
  Slice from, to;
};

/// A CopyBatch with a piece for each row of one or two copies.
struct CopyInBatch {
  static CopyInBatch choose(Choices& choices) {
    const Copy first = Copy::choose(choices);
    const Copy second = Copy::choose(choices);
    const auto disturbs = [](const Copy& writer, const Copy& other) {
      return writer.to.buffer.number == other.from.buffer.number ||
             writer.to.buffer.number == other.to.buffer.number;
    };
    if (disturbs(first, second) || disturbs(second, first)) return {first.stream, {first}};
    return {first.stream, {first, second}};
  }
  [[nodiscard]] std::string text() const {
    std::string line = "copy a batch on " + to_text(stream);
    for (const Copy& part : parts) line += concat(", ", to_text(part.from), " to ", to_text(part.to));
    return line;
  }
  void run(Executor& executor) const {
    const SharedQueue queue = executor.queue(stream);
    pg::CopyBatch batch;
    for (const Copy& part : parts) {
      const Memory source = executor.read(queue, part.from.buffer);
      std::visit([&](const auto& from, const auto& to) { add_rows(batch, from, part.from, to, part.to); },
                 source, executor.write(queue, part.to.buffer));
    }
    pg::copy(queue->stream, batch);
  }
  void predict(Model& model) const {
    for (const Copy& part : parts) part.predict(model);
  }

  StreamName stream;
  std::vector<Copy> parts;
};

/// Several threads share one stream, and each queues its own part of a copy.
struct CopyFromThreads {
  static CopyFromThreads choose(Choices& choices) {
    const Copy whole_copy = Copy::choose(choices);
    return {whole_copy, std::min(whole_copy.from.width, choices.dice.between(2, 4))};
  }
  [[nodiscard]] std::string text() const { return concat(copy.text(), ", from ", threads, " threads"); }
  void run(Executor& executor) const {
    const SharedQueue queue = executor.queue(copy.stream);
    const Memory source = executor.read(queue, copy.from.buffer);
    const Memory destination = executor.write(queue, copy.to.buffer);
    std::latch start(static_cast<std::ptrdiff_t>(threads));
    const auto copy_part = [&](std::size_t thread) {
      start.arrive_and_wait();
      copy_between_buffers(queue->stream, source, part_of(copy.from, thread), destination,
                           part_of(copy.to, thread));
    };
    std::vector<std::future<void>> parts;
    for (std::size_t thread = 0; thread < threads; ++thread)
      parts.push_back(std::async(std::launch::async, copy_part, thread));
    for (std::future<void>& part : parts) part.get();
  }
  void predict(Model& model) const { copy.predict(model); }

  /// One thread's share of the columns.
  [[nodiscard]] Slice part_of(Slice slice, std::size_t thread) const {
    const std::size_t first = slice.width * thread / threads;
    slice.offset += first;
    slice.width = slice.width * (thread + 1) / threads - first;
    return slice;
  }

  Copy copy;
  std::size_t threads;
};

struct Upload {
  static Upload choose(Choices& choices) {
    const BufferName buffer = choices.buffer();
    return {choices.stream_near(buffer.device()), choices.slices_in(buffer, buffer).first, choices.salt(),
            choices.dice.percent(20)};
  }
  [[nodiscard]] std::string text() const {
    return concat("copy a host range to ", to_text(to), " on ", to_text(stream),
                  in_batch ? ", in a batch" : "");
  }
  void run(Executor& executor) const {
    const SharedQueue queue = executor.queue(stream);
    Values host = pattern(salt, to.size());
    std::visit(
        [&](const auto& memory) {
          copy_or_batch(in_batch, queue->stream, std::span(host), packed(to), memory, to);
        },
        executor.write(queue, to.buffer));
    // The copy must have read it by now.
    host.front() = host.back() = 0;
  }
  void predict(Model& model) const { model.write(to, pattern(salt, to.size())); }

  StreamName stream;
  Slice to;
  Value salt;
  bool in_batch;
};

struct Download {
  static Download choose(Choices& choices) {
    const BufferName buffer = choices.buffer();
    return {choices.stream_near(buffer.device()), choices.slices_in(buffer, buffer).first,
            choices.dice.percent(20)};
  }
  static void add_last_reads(Choices& choices, Script& script) {
    // The oldest buffers are on the devices at fault. Read first, they would give the fault away.
    for (auto used = choices.used_buffers.rbegin(); used != choices.used_buffers.rend(); ++used)
      script.emplace_back(Download{used->second.stream, whole(used->second), false});
  }
  [[nodiscard]] std::string text() const {
    return concat("copy ", to_text(from), " to a host range on ", to_text(stream),
                  in_batch ? ", in a batch" : "");
  }
  void run(Executor& executor) const {
    const SharedQueue queue = executor.queue(stream);
    Values host(from.size());
    std::visit(
        [&](const auto& memory) {
          copy_or_batch(in_batch, queue->stream, memory, from, std::span(host), packed(from));
        },
        executor.read(queue, from.buffer));
    executor.finish_queueing();
    executor.saw_finish(queue->clock);
    executor.expect(to_text(from), host, executor.model.read(from));
  }

  StreamName stream;
  Slice from;
  bool in_batch;
};

struct Fill {
  static Fill choose(Choices& choices) {
    const BufferName buffer = choices.buffer();
    // The vendor fills with a repeated byte, and a kernel with anything else.
    constexpr Value one_in_each_byte = 0x01010101;
    return {choices.stream_near(buffer.device()), choices.range_in(buffer),
            choices.dice.percent(50) ? choices.salt() : choices.salt() % 256 * one_in_each_byte};
  }
  [[nodiscard]] std::string text() const {
    return concat("fill ", to_text(to), " with ", value, " on ", to_text(stream));
  }
  void run(Executor& executor) const {
    const SharedQueue queue = executor.queue(stream);
    std::visit([&](const auto& memory) { pg::fill(queue->stream, row_of(memory, to), value); },
               executor.write(queue, to.buffer));
  }
  void predict(Model& model) const { model.write(to, Values(to.size(), value)); }

  StreamName stream;
  Slice to;
  Value value;
};

/// Copies between two devices with new streams and buffers, which nothing else in the program may hold up.
struct CopyAfresh {
  static CopyAfresh choose(Choices& choices) {
    if (choices.machine.fault.kind == Fault::Kind::hang) return through_every_slot(choices);
    return {choices.device(), choices.device(), 1};
  }
  /// From an end of the dead link, whose slots stuck copies may hold, to another device if there is one.
  static CopyAfresh through_every_slot(Choices& choices) {
    const Devices ends = choices.machine.devices_at_fault();
    Devices others = choices.machine.healthy_devices();
    std::erase_if(others, [&](std::size_t device) { return std::ranges::count(ends, device) != 0; });
    return {choices.dice.one_of(ends), choices.dice.one_of(others.empty() ? ends : others),
            copies_to_use_every_slot};
  }
  static void add_last_reads(Choices& choices, Script& script) {
    if (choices.machine.fault.kind == Fault::Kind::hang) script.emplace_back(through_every_slot(choices));
  }
  static void add_health_checks(Choices& choices, Script& script) {
    const Devices healthy = choices.machine.healthy_devices();
    for (const std::size_t device : healthy) {
      script.emplace_back(CopyAfresh{device, choices.dice.one_of(healthy),
                                     choices.dice.percent(10) ? copies_to_use_every_slot : 1});
    }
    add_last_reads(choices, script);
  }
  [[nodiscard]] std::string text() const {
    return concat("with new streams and buffers, copy from device ", from, " to device ", to, ", ", times,
                  " times");
  }
  void run(Executor& executor) const {
    constexpr std::size_t part = 16;
    const Values sent = pattern(static_cast<Value>(from), times * part);
    const pg::Stream out(executor.device(from));
    const pg::Stream in(executor.device(to));
    pg::DeviceBuffer<Value> source(out, sent.size());
    pg::DeviceBuffer<Value> destination(in, sent.size());
    pg::copy(out, sent, source);
    in.wait(out);
    for (std::size_t first = 0; first < sent.size(); first += part)
      pg::copy(in, source.subspan(first, part), destination.subspan(first, part));
    Values received(sent.size());
    pg::copy(in, destination, received);
    executor.expect("the copy", received, sent);
  }

  std::size_t from, to;
  std::size_t times;
};

}  // namespace

Family copy_family() {
  // CopyAfresh comes before Download, so that it runs while a script's stuck work has not been waited for.
  return {90,
          {kind<Copy>(14), kind<CopyAfresh>(2), kind<CopyFromThreads>(2), kind<CopyInBatch>(3),
           kind<Upload>(3), kind<Download>(3), kind<Fill>(2)}};
}

}  // namespace random_programs
