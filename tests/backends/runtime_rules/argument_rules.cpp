// What the runtime makes of arguments that are wrong, or right for one vendor only.
#include <array>
#include <string>

#include "fixtures.hpp"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // hipFreeHost

namespace rules {
namespace {

// Both vendors have these numbers, but HIP 5's header for NVIDIA GPUs has no names for them.
constexpr auto release_threshold = static_cast<GPU(MemPoolAttr)>(4);
constexpr auto reserved_now = static_cast<GPU(MemPoolAttr)>(5);
constexpr auto used_now = static_cast<GPU(MemPoolAttr)>(7);
constexpr auto most_used = static_cast<GPU(MemPoolAttr)>(8);

void* new_device_memory(std::size_t bytes) {
  void* memory = nullptr;
  prepare(GPU(Malloc)(&memory, bytes));
  return memory;
}

GPU(Stream_t) destroyed_stream() {
  GPU(Stream_t) stream = new_stream();
  prepare(GPU(StreamDestroy)(stream));
  return stream;
}

void note_whether_it_waits(GPU(Error_t) (*enqueue)(GPU(Stream_t))) {
  static std::atomic<bool> has_run;
  has_run = false;
  const auto linger = [](GPU(Stream_t), GPU(Error_t), void*) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    has_run = true;
  };
  GPU(Stream_t) stream = new_stream();
  prepare(GPU(StreamAddCallback)(stream, linger, nullptr, 0));
  prepare(enqueue(stream));
  note(has_run ? "waits for the stream" : "returns at once");
  prepare(GPU(StreamSynchronize)(stream));
}

GPU(MemPool_t) default_pool() {
  GPU(MemPool_t) pool = nullptr;
  prepare(GPU(DeviceGetDefaultMemPool)(&pool, 0));
  return pool;
}

void note_pool_bytes(GPU(MemPoolAttr) attribute) {
  std::uint64_t bytes = 0;
  prepare(GPU(MemPoolGetAttribute)(default_pool(), attribute, &bytes));
  note(bytes == 0 ? "none" : "some");
}

/// Gives advice about device 0.
void advise(const void* memory, std::size_t bytes, GPU(MemoryAdvise) advice) {
#if defined(POLYGPU_BACKEND_CUDA) && CUDART_VERSION >= 13000
  prepare(cudaMemAdvise(memory, bytes, advice, {cudaMemLocationTypeDevice, 0}));
#else
  prepare(GPU(MemAdvise)(memory, bytes, advice, 0));
#endif
}

constexpr Rule table[] = {
    {.name = "the device's flags",
     .observe =
         [] {
           unsigned flags = 0;
           note(GPU(SetDeviceFlags)(GPU(DeviceScheduleSpin) | GPU(DeviceScheduleYield)));
           prepare(GPU(SetDeviceFlags)(GPU(DeviceScheduleYield) | GPU(DeviceMapHost)));
           prepare(GPU(GetDeviceFlags)(&flags));
           note(std::to_string(flags));
         },
     .cuda = "InvalidValue, 10",
     .rocm_6 = "InvalidValue, 2"},
    {.name = "the limit on printing",
     .observe =
         [] {
           std::size_t bytes = 0;
           note(GPU(DeviceGetLimit)(&bytes, GPU(LimitPrintfFifoSize)));
         },
     .cuda = "Success",
     .rocm_6 = "UnsupportedLimit"},
    {.name = "a bus with no device on it",
     .observe =
         [] {
           int device = 0;
           note(GPU(DeviceGetByPCIBusId)(&device, "7fff:fe:1f.7"));
         },
     .cuda = "InvalidDevice",
     .rocm_6 = "InvalidValue"},
    {.name = "the flags of the null stream",
     .observe =
         [] {
           unsigned flags = 0;
           note(GPU(StreamGetFlags)(nullptr, &flags));
         },
     .cuda = "Success",
     .rocm_6 = "InvalidValue"},
    {.name = "a stream that has been destroyed",
     .observe =
         [] {
           char* byte = new_byte();
           GPU(Event_t) event = new_event();
           GPU(Stream_t) stream = destroyed_stream();
           note(GPU(StreamQuery)(stream));
           note(GPU(EventRecord)(event, stream));
           note(GPU(StreamWaitEvent)(stream, event, 0));
           note(GPU(FreeAsync)(byte, stream));
         },
     .cuda = left_open,
     .rocm_6 = "ContextIsDestroyed, ContextIsDestroyed, InvalidResourceHandle, InvalidResourceHandle",
     .rocm_7 = left_open},
    {.name = "events with wrong arguments",
     .observe =
         [] {
           GPU(Event_t) event = nullptr;
           note(GPU(EventCreateWithFlags)(&event, 0x100));
           event = new_event();
           note(GPU(EventElapsedTime)(nullptr, event, event));
         },
     .cuda = "InvalidValue, InvalidValue"},
    {.name = "a copy whose kind does not match its pointers",
     .observe =
         [] {
           char one = 0, other = 0;
           note(GPU(Memcpy)(&one, new_byte(), 1, GPU(MemcpyHostToDevice)));
           note(GPU(Memcpy)(&one, &other, 1, GPU(MemcpyHostToDevice)));
         },
     .cuda = left_open,
     .rocm_6 = "Success, InvalidValue"},
    {.name = "the kinds of a copy to a symbol",
     .observe =
         [] {
           const char no_symbol = 0;
           for (const auto kind : {GPU(MemcpyDeviceToHost), GPU(MemcpyDefault)})
             note(GPU(MemcpyToSymbol)(static_cast<const void*>(&no_symbol), &no_symbol, 1, 0, kind));
         },
     .cuda = left_open,
     .rocm_6 = "InvalidMemcpyDirection, InvalidMemcpyDirection"},
    {.name = "an asynchronous copy within pinned memory, plain and with a pitch",
     .observe =
         [] {
           static std::array<char, 4096> host;
           prepare(GPU(HostRegister)(host.data(), host.size(), 0));
           note_whether_it_waits([](GPU(Stream_t) stream) {
             return GPU(MemcpyAsync)(host.data(), host.data() + 1, 1, GPU(MemcpyHostToHost), stream);
           });
           note_whether_it_waits([](GPU(Stream_t) stream) {
             return GPU(Memcpy2DAsync)(host.data(), 2, host.data() + 4, 2, 1, 2, GPU(MemcpyDefault), stream);
           });
         },
     .cuda = "waits for the stream, waits for the stream"},
    {.name = "registering twice",
     .observe =
         [] {
           static std::array<char, 4096> host;
           prepare(GPU(HostRegister)(host.data(), host.size(), 0));
           note(GPU(HostRegister)(host.data(), host.size(), 0));
           note(GPU(HostUnregister)(host.data()));
           note(GPU(HostUnregister)(host.data()));
         },
     .cuda = "HostMemoryAlreadyRegistered, Success, HostMemoryNotRegistered",
     .rocm_6 = "Success, Success, HostMemoryNotRegistered"},
    {.name = "a box that leaves its rows",
     .observe =
         [] {
           GPU(Memcpy3DParms) box{};
           box.srcPtr = {new_device_memory(1024), 16, 16, 4};
           box.dstPtr = {new_device_memory(1024), 16, 16, 4};
           box.dstPos = {9, 0, 0};
           box.extent = {8, 2, 2};
           box.kind = GPU(MemcpyDeviceToDevice);
           note(GPU(Memcpy3D)(&box));
         },
     .cuda = "InvalidValue"},
    {.name = "device memory is freed as pinned memory",
     .observe = [] { note(GPU(FreeHost)(new_byte())); },
     .cuda = "InvalidValue",
     .rocm_6 = "Success"},
    {.name = "no managed memory",
     .observe =
         [] {
           void* memory = nullptr;
           note(GPU(MallocManaged)(&memory, 0, GPU(MemAttachGlobal)));
         },
     .cuda = left_open,
     .rocm_6 = "InvalidValue"},
    {.name = "hints about managed memory are read back for whole pages",
     .observe =
         [] {
           constexpr std::size_t page = 4096;
           void* memory = nullptr;
           prepare(GPU(MallocManaged)(&memory, 3 * page, GPU(MemAttachGlobal)));
           char* second = static_cast<char*>(memory) + page;
           advise(second + 10, 1, GPU(MemAdviseSetReadMostly));
           advise(memory, 2 * page, GPU(MemAdviseSetPreferredLocation));
           advise(second, 2 * page, GPU(MemAdviseSetAccessedBy));
           for (const auto attribute :
                {GPU(MemRangeAttributeReadMostly), GPU(MemRangeAttributePreferredLocation),
                 GPU(MemRangeAttributeAccessedBy)}) {
             int of_second = 9, of_all = 9;
             prepare(GPU(MemRangeGetAttribute)(&of_second, sizeof(int), attribute, second, page));
             prepare(GPU(MemRangeGetAttribute)(&of_all, sizeof(int), attribute, memory, 3 * page));
             note(std::to_string(of_second) + " and " + std::to_string(of_all));
           }
         },
     .cuda = "1 and 0, 0 and -2, 0 and -2",
     // The stand-in GPU has no shared virtual memory.
     .rocm_6 = left_open},
    {.name = "registering with unknown flags",
     .observe =
         [] {
           static std::array<char, 4096> host;
           note(GPU(HostRegister)(host.data(), host.size(), 0x100));
         },
     .cuda = "InvalidValue"},
    {.name = "pools with wrong arguments",
     .observe =
         [] {
           std::uint64_t bytes = 1;
           GPU(MemPool_t) pool = nullptr;
           note(GPU(MemPoolTrimTo)(nullptr, 0));
           note(GPU(MemPoolSetAttribute)(default_pool(), most_used, &bytes));
           note(GPU(DeviceGetMemPool)(&pool, 1000));
         },
     .cuda = left_open,
     .rocm_6 = "InvalidValue, InvalidValue, InvalidValue"},
    {.name = "a pool keeps a freed block until it is trimmed",
     .observe =
         [] {
           GPU(Stream_t) stream = new_stream();
           std::uint64_t threshold = UINT64_MAX;
           prepare(GPU(MemPoolSetAttribute)(default_pool(), release_threshold, &threshold));
           std::array<void*, 2> blocks{};
           for (void*& block : blocks) {
             prepare(GPU(MallocAsync)(&block, 4096, stream));
             prepare(GPU(FreeAsync)(block, stream));
           }
           prepare(GPU(StreamSynchronize)(stream));
           note(blocks[0] == blocks[1] ? "reused" : "fresh");
           note_pool_bytes(used_now);
           note_pool_bytes(reserved_now);
           prepare(GPU(MemPoolTrimTo)(default_pool(), 0));
           note_pool_bytes(reserved_now);
         },
#ifdef POLYGPU_CHECK  // The checker needs a new address for each allocation.
     .cuda = "fresh, none, none, none",
#else
     .cuda = "reused, none, some, none",
#endif
     // Its pools need virtual memory calls that the stand-in GPU lacks.
     .rocm_7 = left_open},
};

}  // namespace

std::span<const Rule> argument_rules() { return table; }

}  // namespace rules
