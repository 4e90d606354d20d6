// The rules of stream capture, which differ between the vendors above all when a capture goes wrong. The
// caller holds Machine::mutex, and each function refuses by throwing an ApiError.
#pragma once

#include "sim/machine/config.hpp"
#include "sim/machine/graph.hpp"
#include "sim/machine/stream.hpp"

namespace polygpu::sim {

/// Whether the stream is in a capture that can only fail. HIP spoils one stream, and CUDA the whole capture.
bool is_spoiled(const Stream& stream);
/// Refuses, and spoils the capture as the vendors do, if the stream is capturing.
void require_not_capturing(const Stream& stream, Error otherwise = polygpuSimErrorStreamCaptureUnsupported);
/// The same for a call that does not name the stream, and so overlooks a capture whose end has failed.
void require_no_open_capture(const Stream& stream, Error otherwise = polygpuSimErrorStreamCaptureUnsupported);

/// Without a `given` graph, the capture makes its own.
void begin_capture(Call& call, Stream& origin, polygpuSimStreamCaptureMode mode, Graph* given = nullptr);
void add_to_capture(Call& call, Stream& stream, NodeAction action);
/// Makes the stream's next captured work depend on the node too.
void extend_capture_tail(Stream& stream, polygpuSimGraphNode_t node);
/// Does what a capture makes of an event's record. Returns false if it is an ordinary record.
bool record_in_capture(Event& event, const Stream& stream);
/// Does what a capture makes of a stream's wait for an event. Returns false if it is an ordinary wait.
bool wait_in_capture(Stream& stream, const Event& event);
/// For the host's query of an event, or its wait for it.
void require_visible_to_host(const Event& event);
Graph& end_capture(Call& call, Stream& origin);

}  // namespace polygpu::sim
