// The last error, callbacks, events, memory and peers.
#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "fixtures.hpp"

namespace rules {
namespace {

/// Streams that have been used, so that nothing is left to set up.
std::vector<GPU(Stream_t)> warm_streams(int count) {
  char* byte = new_byte();
  std::vector<GPU(Stream_t)> streams;
  while (std::ssize(streams) < count) {
    streams.push_back(new_stream());
    prepare(GPU(MemsetAsync)(byte, 1, 1, streams.back()));
    prepare(GPU(StreamSynchronize)(streams.back()));
  }
  return streams;
}

enum class Work : std::uint8_t { fill, callback };

/// Notes whether some streams of a device all get their work done while a callback blocks one of device 0.
void beside_blocking_callback(int device, int stream_count, Work work) {
  GPU(Stream_t) blocked = warm_streams(1).front();
  prepare(GPU(SetDevice)(device));
  const auto streams = warm_streams(stream_count);
  std::map<GPU(Stream_t), char*> own_byte;  // Fills of one byte would race.
  for (GPU(Stream_t) stream : streams) own_byte[stream] = new_byte();
  static BlockingCallback callback(blocked);
  while (!callback.has_begun()) static_cast<void>(GPU(StreamQuery)(blocked));

  for (GPU(Stream_t) stream : streams) {
    if (work == Work::fill) prepare(GPU(MemsetAsync)(own_byte[stream], 2, 1, stream));
    if (work == Work::callback)
      prepare(GPU(StreamAddCallback)(stream, [](GPU(Stream_t), GPU(Error_t), void*) {}, nullptr, 0));
  }
  const auto is_idle = [](GPU(Stream_t) stream) { return GPU(StreamQuery)(stream) == GPU(Success); };
  note(soon([&] { return std::ranges::all_of(streams, is_idle); }) ? "goes on" : "stalls");
  callback.open();
}

constexpr Rule table[] = {
    {.name = "the last error after a call that succeeds",
     .observe =
         [] {
           note(GPU(SetDevice)(-1));
           prepare(GPU(SetDevice)(0));
           note(GPU(GetLastError)());
           note(GPU(GetLastError)());
         },
     .cuda = "InvalidDevice, InvalidDevice, Success",
     .rocm_6 = "InvalidDevice, Success, Success",
     .rocm_7 = "InvalidDevice, InvalidDevice, Success"},
    {.name = "the last error after a query that finds work",
     .observe =
         [] {
           GPU(Stream_t) stream = new_stream();
           static BlockingCallback callback(stream);
           note(GPU(StreamQuery)(stream));
           note(GPU(GetLastError)());
           callback.open();
         },
     .cuda = "NotReady, Success",
     .rocm_6 = "NotReady, NotReady",
     .rocm_7 = "NotReady, Success"},
    {.name = "one more stream beside a callback that blocks",
     .observe = [] { beside_blocking_callback(0, 1, Work::fill); },
     .cuda = "goes on"},
    {.name = "eight more streams beside a callback that blocks",
     .observe = [] { beside_blocking_callback(0, 8, Work::fill); },
     .cuda = "goes on",
     .rocm_6 = "stalls"},
    {.name = "a callback beside one that blocks",
     .observe = [] { beside_blocking_callback(0, 1, Work::callback); },
     .cuda = left_open,
     .rocm_6 = "stalls"},
    {.name = "another device's streams beside a callback that blocks",
     .observe = [] { beside_blocking_callback(1, 8, Work::fill); },
     .cuda = "goes on",
     .devices = 2},
    {.name = "another device's callback beside one that blocks",
     .observe = [] { beside_blocking_callback(1, 1, Work::callback); },
     .cuda = left_open,
     .rocm_6 = "stalls",
     .devices = 2},
    {.name = "a stream with unknown flags",
     .observe =
         [] {
           GPU(Stream_t) stream = nullptr;
           note(GPU(StreamCreateWithFlags)(&stream, 0xff));
         },
     .cuda = "InvalidValue"},
    {.name = "an event that was never recorded",
     .observe =
         [] {
           GPU(Event_t) event = new_event(GPU(EventDefault));
           note(GPU(EventQuery)(event));
           note(GPU(EventSynchronize)(event));
           note(GPU(StreamWaitEvent)(new_stream(), event, 0));
           float milliseconds = 0;
           note(GPU(EventElapsedTime)(&milliseconds, event, event));
         },
     .cuda = "Success, Success, Success, InvalidResourceHandle"},
    {.name = "the time between events that keep none",
     .observe =
         [] {
           GPU(Event_t) event = recorded_on(new_stream());
           prepare(GPU(EventSynchronize)(event));
           float milliseconds = 0;
           note(GPU(EventElapsedTime)(&milliseconds, event, event));
         },
     .cuda = "InvalidResourceHandle"},
    {.name = "the time to an event that is not reached",
     .observe =
         [] {
           GPU(Stream_t) stream = new_stream();
           GPU(Event_t) start = recorded_on(stream, GPU(EventDefault));
           static BlockingCallback callback(stream);
           float milliseconds = 0;
           note(GPU(EventElapsedTime)(&milliseconds, start, recorded_on(stream, GPU(EventDefault))));
           callback.open();
         },
     .cuda = "NotReady"},
    {.name = "an event of another device",
     .observe =
         [] {
           GPU(Event_t) event = recorded_on(new_stream());
           prepare(GPU(SetDevice)(1));
           note(GPU(StreamWaitEvent)(new_stream(), event, 0));
           note(GPU(EventRecord)(event, new_stream()));
         },
     .cuda = "Success, InvalidResourceHandle",
     .devices = 2},
    {.name = "no memory, and more than there is",
     .observe =
         [] {
           void* memory = &memory;
           note(GPU(Malloc)(&memory, 0));
           note(memory == nullptr ? "null" : "not null");
           note(GPU(Malloc)(&memory, std::size_t{1} << 46));
         },
     .cuda = "Success, null, MemoryAllocation"},
    {.name = "freeing what was not allocated",
     .observe =
         [] {
           char host = 0;
           note(GPU(Free)(nullptr));
           note(GPU(Free)(&host));
           note(GPU(FreeAsync)(nullptr, new_stream()));
         },
     .cuda = "Success, InvalidValue, Success",
     .rocm_6 = "Success, InvalidValue, InvalidValue",
     .rocm_7 = "Success, InvalidValue, Success"},
    {.name = "freeing twice",
     .observe =
         [] {
           char* byte = new_byte();
           note(GPU(Free)(byte));
           note(GPU(Free)(byte));
         },
     .cuda = "Success, InvalidValue"},
    {.name = "a copy and a fill past the end",
     .observe =
         [] {
           static char host[1 << 22];
           note(GPU(Memcpy)(new_byte(), host, sizeof host, GPU(MemcpyHostToDevice)));
           note(GPU(Memset)(new_byte(), 0, sizeof host));
         },
     .cuda = "InvalidValue, InvalidValue"},
    {.name = "rows that are wider than their pitch",
     .observe =
         [] {
           char host[4] = {};
           void* device = nullptr;
           prepare(GPU(Malloc)(&device, 64));
           note(GPU(Memcpy2D)(device, 1, host, 2, 2, 2, GPU(MemcpyHostToDevice)));
         },
     .cuda = "InvalidPitchValue"},
    {.name = "a device as its own peer",
     .observe =
         [] {
           int is_possible = 1;
           note(GPU(DeviceCanAccessPeer)(&is_possible, 0, 0));
           note(is_possible != 0 ? "possible" : "impossible");
           note(GPU(DeviceEnablePeerAccess)(0, 0));
         },
     .cuda = "Success, impossible, PeerAccessUnsupported",
     .rocm_6 = "Success, impossible, InvalidDevice"},
    {.name = "a blocking copy from another device's memory, while that device has work",
     .observe =
         [] {
           char* byte = new_byte();
           static std::atomic<bool> is_done = false;
           const auto work = [](GPU(Stream_t), GPU(Error_t), void*) {
             std::this_thread::sleep_for(std::chrono::milliseconds(200));
             is_done = true;
           };
           GPU(Stream_t) blocking_stream = nullptr;
           prepare(GPU(StreamCreate)(&blocking_stream));
           prepare(GPU(SetDevice)(1));
           new_byte();
           prepare(GPU(StreamAddCallback)(blocking_stream, work, nullptr, 0));
           char copy = 0;
           prepare(GPU(Memcpy)(&copy, byte, 1, GPU(MemcpyDeviceToHost)));
           note(is_done ? "waits" : "goes on");
         },
     .cuda = left_open,
     .rocm_6 = "waits",
     .devices = 2},
    {.name = "peer access is enabled and disabled twice",
     .observe =
         [] {
           note(GPU(DeviceEnablePeerAccess)(1, 0));
           note(GPU(DeviceEnablePeerAccess)(1, 0));
           note(GPU(DeviceDisablePeerAccess)(1));
           note(GPU(DeviceDisablePeerAccess)(1));
         },
     .cuda = "Success, PeerAccessAlreadyEnabled, Success, PeerAccessNotEnabled",
     .devices = 2},
};

}  // namespace

std::span<const Rule> everyday_rules() { return table; }

}  // namespace rules
