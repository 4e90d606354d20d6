// Stream capture, above all when it goes wrong.
#include "fixtures.hpp"

namespace rules {
namespace {

bool is_capturing(GPU(Stream_t) stream) {
  GPU(StreamCaptureStatus) status{};
  prepare(GPU(StreamIsCapturing)(stream, &status));
  return status != GPU(StreamCaptureStatusNone);
}

/// A capture with one fill in it, in the mode that polygpu uses.
struct Capture {
  char* byte = new_byte();
  GPU(Stream_t) origin = new_stream();
  GPU(Stream_t) other = new_stream();
  GPU(Event_t) from_before = recorded_on(origin);

  Capture() {
    prepare(GPU(StreamSynchronize)(origin));
    prepare(begin());
    prepare(GPU(MemsetAsync)(byte, 1, 1, origin));
  }

  [[nodiscard]] GPU(Error_t) begin() const {
    return GPU(StreamBeginCapture)(origin, GPU(StreamCaptureModeRelaxed));
  }
  [[nodiscard]] GPU(Error_t) end() const {
    GPU(Graph_t) graph = nullptr;
    return GPU(StreamEndCapture)(origin, &graph);
  }
  void fork() const {
    prepare(GPU(StreamWaitEvent)(other, recorded_on(origin), 0));
    prepare(GPU(MemsetAsync)(byte, 2, 1, other));
  }
  void join() const { prepare(GPU(StreamWaitEvent)(origin, recorded_on(other), 0)); }
  void spoil() const { static_cast<void>(GPU(StreamSynchronize)(origin)); }

  /// Notes how a fill on the stream is answered, and whether it runs.
  void try_out(GPU(Stream_t) stream) const {
    static char value = 10;
    note(GPU(MemsetAsync)(byte, ++value, 1, stream));
    if (is_capturing(stream)) return note("still captures");
    char found = 0;
    prepare(GPU(MemcpyAsync)(&found, byte, 1, GPU(MemcpyDeviceToHost), stream));
    prepare(GPU(StreamSynchronize)(stream));
    note(found == value ? "runs" : "never runs");
  }
};

/// Notes the result of a call during a capture, and then of the capture's end.
template <class Call>
void during_capture(Call call) {
  const Capture capture;
  note(call(capture));
  note(capture.end());
}

void forks_wait_in_circle(int forks) {
  const Capture capture;
  capture.fork();
  GPU(Stream_t) last = capture.other;
  for (int count = 1; count < forks; ++count) {
    GPU(Stream_t) next = new_stream();
    prepare(GPU(StreamWaitEvent)(next, recorded_on(last), 0));
    prepare(GPU(MemsetAsync)(capture.byte, 3, 1, next));
    last = next;
  }
  prepare(GPU(StreamWaitEvent)(capture.other, recorded_on(last), 0));
  capture.join();
  note(capture.end());
}

constexpr Rule table[] = {
    {.name = "the streams of a capture that ended well",
     .observe =
         [] {
           const Capture capture;
           capture.fork();
           capture.join();
           note(capture.end());
           capture.try_out(capture.origin);
           capture.try_out(capture.other);
         },
     .cuda = "Success, Success, runs, Success, runs"},
    {.name = "the streams of a capture that was not joined",
     .observe =
         [] {
           const Capture capture;
           capture.fork();
           note(capture.end());
           capture.try_out(capture.origin);
           capture.try_out(capture.other);
         },
     .cuda = "StreamCaptureUnjoined, Success, runs, Success, runs",
     .rocm_6 = "StreamCaptureUnjoined, Success, still captures, Success, still captures",
     .rocm_7 = "StreamCaptureUnjoined, InvalidValue, still captures, Success, still captures"},
    {.name = "the streams of a spoiled capture",
     .observe =
         [] {
           const Capture capture;
           capture.fork();
           capture.join();
           capture.spoil();
           note(capture.end());
           capture.try_out(capture.origin);
           // HIP would crash on work for this one.
           note(is_capturing(capture.other) ? "still captures" : "free");
         },
     .cuda = "StreamCaptureInvalidated, Success, runs, free",
     .rocm_6 = "StreamCaptureInvalidated, StreamCaptureInvalidated, still captures, still captures"},
    {.name = "a new capture after one that failed",
     .observe =
         [] {
           const Capture capture;
           capture.fork();
           note(capture.end());
           capture.spoil();
           note(capture.begin());
           note(capture.end());
           capture.try_out(capture.origin);
           capture.try_out(capture.other);
         },
     .cuda = "StreamCaptureUnjoined, Success, Success, Success, runs, Success, runs"},
    {.name = "a fork waits for itself",
     .observe = [] { forks_wait_in_circle(1); },
     .cuda = "Success",
     .rocm_6 = "the process dies"},
    {.name = "two forks wait for each other",
     .observe = [] { forks_wait_in_circle(2); },
     .cuda = "Success",
     .rocm_6 = "the process dies",
     .rocm_7 = "Success"},
    {.name = "three forks wait in a circle",
     .observe = [] { forks_wait_in_circle(3); },
     .cuda = "Success",
     .rocm_6 = "the process dies"},
    {.name = "a call is refused on a fork",
     .observe =
         [] {
           const Capture capture;
           capture.fork();
           capture.join();
           note(GPU(StreamQuery)(capture.other));
           note(capture.end());
           capture.try_out(capture.origin);
           capture.try_out(capture.other);
         },
     .cuda = "StreamCaptureUnsupported, StreamCaptureInvalidated, Success, runs, Success, runs",
     .rocm_6 = "StreamCaptureUnsupported, Success, Success, runs, Success, runs"},
    {.name = "a fork without work need not be joined",
     .observe =
         [] {
           during_capture([](auto& capture) {
             return GPU(StreamWaitEvent)(capture.other, recorded_on(capture.origin), 0);
           });
         },
     .cuda = "Success, Success"},
    {.name = "an event of one capture forks the next before its first work",
     .observe =
         [] {
           const Capture capture;
           GPU(Event_t) event = recorded_on(capture.origin);
           prepare(capture.end());
           prepare(capture.begin());
           prepare(GPU(EventRecord)(event, capture.origin));
           note(GPU(StreamWaitEvent)(capture.other, event, 0));
           note(GPU(MemsetAsync)(capture.byte, 2, 1, capture.other));
         },
     .cuda = "Success, Success",
     .rocm_6 = "Success, InvalidValue",
     .rocm_7 = "Success, Success"},
    {.name = "a stream waits for an event from before the capture",
     .observe =
         [] {
           during_capture(
               [](auto& capture) { return GPU(StreamWaitEvent)(capture.other, capture.from_before, 0); });
         },
     .cuda = "Success, Success",
     .rocm_6 = "StreamCaptureIsolation, Success"},
    {.name = "the host queries an event from before the capture",
     .observe = [] { during_capture([](auto& capture) { return GPU(EventQuery)(capture.from_before); }); },
     .cuda = "Success, Success",
     .rocm_6 = "CapturedEvent, StreamCaptureInvalidated",
     .rocm_7 = "Success, Success"},
    {.name = "the host waits for an event from before the capture",
     .observe =
         [] { during_capture([](auto& capture) { return GPU(EventSynchronize)(capture.from_before); }); },
     .cuda = "Success, Success",
     .rocm_6 = "CapturedEvent, StreamCaptureInvalidated",
     .rocm_7 = "Success, Success"},
    {.name = "an event from before a spoiled capture",
     .observe =
         [] {
           const Capture capture;
           capture.spoil();
           note(capture.end());
           note(GPU(EventQuery)(capture.from_before));
           note(GPU(EventSynchronize)(capture.from_before));
           note(GPU(StreamWaitEvent)(capture.other, capture.from_before, 0));
         },
     .cuda = "StreamCaptureInvalidated, Success, Success, Success",
     .rocm_6 = "StreamCaptureInvalidated, Success, StreamCaptureUnsupported, Success",
     .rocm_7 = "StreamCaptureInvalidated, Success, Success, Success"},
    {.name = "the host queries a captured event",
     .observe =
         [] { during_capture([](auto& capture) { return GPU(EventQuery)(recorded_on(capture.origin)); }); },
     .cuda = "CapturedEvent, StreamCaptureInvalidated"},
    {.name = "a captured event after the capture",
     .observe =
         [] {
           const Capture capture;
           GPU(Event_t) event = recorded_on(capture.origin);
           prepare(capture.end());
           note(GPU(EventQuery)(event));
           note(GPU(EventSynchronize)(event));
           note(GPU(StreamWaitEvent)(capture.other, event, 0));
         },
     .cuda = "InvalidValue, InvalidValue, InvalidValue",
     .rocm_6 = "Success, Success, Success"},
    {.name = "the capture waits for an event from outside",
     .observe =
         [] {
           during_capture([](auto& capture) {
             return GPU(StreamWaitEvent)(capture.origin, recorded_on(capture.other), 0);
           });
         },
     .cuda = "StreamCaptureIsolation, StreamCaptureInvalidated",
     .rocm_6 = "Success, Success"},
    {.name = "the captured stream is queried",
     .observe = [] { during_capture([](auto& capture) { return GPU(StreamQuery)(capture.origin); }); },
     .cuda = "StreamCaptureUnsupported, StreamCaptureInvalidated"},
    {.name = "another stream is waited for during a capture",
     .observe = [] { during_capture([](auto& capture) { return GPU(StreamSynchronize)(capture.other); }); },
     .cuda = "Success, Success"},
    {.name = "the device is waited for during a capture",
     .observe = [] { during_capture([](auto&) { return GPU(DeviceSynchronize)(); }); },
     .cuda = "StreamCaptureUnsupported, StreamCaptureInvalidated"},
    {.name = "a copy on the default stream during a capture",
     .observe =
         [] {
           during_capture([](auto& capture) {
             char host = 0;
             return GPU(Memcpy)(&host, capture.byte, 1, GPU(MemcpyDeviceToHost));
           });
         },
     .cuda = "Success, Success",
     .rocm_6 = "StreamCaptureImplicit, StreamCaptureInvalidated"},
    {.name = "a fill on the default stream during a capture",
     .observe = [] { during_capture([](auto& capture) { return GPU(Memset)(capture.byte, 0, 1); }); },
     .cuda = "Success, Success",
     .rocm_6 = "StreamCaptureImplicit, StreamCaptureInvalidated"},
    {.name = "memory comes and goes during a capture",
     .observe =
         [] {
           during_capture([](auto&) {
             void* memory = nullptr;
             note(GPU(Malloc)(&memory, 1));
             return GPU(Free)(memory);
           });
         },
     .cuda = "Success, Success, Success"},
    {.name = "a callback is added to a capture",
     .observe =
         [] {
           during_capture([](auto& capture) {
             return GPU(StreamAddCallback)(
                 capture.origin, [](GPU(Stream_t), GPU(Error_t), void*) {}, nullptr, 0);
           });
         },
     .cuda = "StreamCaptureUnsupported, StreamCaptureInvalidated",
     .rocm_6 = "Success, Success",
     .rocm_7 = "StreamCaptureUnsupported, StreamCaptureInvalidated"},
    {.name = "a capture begins twice",
     .observe = [] { during_capture([](auto& capture) { return capture.begin(); }); },
     .cuda = "IllegalState, Success"},
    {.name = "a capture ends twice",
     .observe = [] { during_capture([](auto& capture) { return capture.end(); }); },
     .cuda = "Success, IllegalState"},
};

}  // namespace

std::span<const Rule> capture_rules() { return table; }

}  // namespace rules
