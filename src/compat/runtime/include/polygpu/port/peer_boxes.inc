// Copies of a box between two devices, made from the plain 3D copy, which finds the devices from the pointers.
// by_hand.inc includes this.

struct PG_NAME(Memcpy3DPeerParms) {
  decltype(Memcpy3DParms::srcArray) srcArray;
  Pos srcPos;
  PitchedPtr srcPtr;
  int srcDevice;
  decltype(Memcpy3DParms::dstArray) dstArray;
  Pos dstPos;
  PitchedPtr dstPtr;
  int dstDevice;
  Extent extent;
};

static inline Error_t PG_NAME(Memcpy3DPeerAsync)(const PG_NAME(Memcpy3DPeerParms)* copy, Stream_t stream = nullptr) {
  if (copy == nullptr) return polygpu_invalid_value();
  int count = 0;
  const Error_t error = PG_NAME(GetDeviceCount)(&count);
  if (error != 0) return error;
  if (std::min(copy->srcDevice, copy->dstDevice) < 0 || std::max(copy->srcDevice, copy->dstDevice) >= count)
    return polygpu_call([] { return PG_NAME(ErrorInvalidDevice); });
  const Memcpy3DParms box{copy->srcArray, copy->srcPos, copy->srcPtr, copy->dstArray, copy->dstPos, copy->dstPtr, copy->extent, PG_NAME(MemcpyDefault)};
  return PG_NAME(Memcpy3DAsync)(&box, stream);
}

/// It is in line with all work on the current device and on its two ends.
static inline Error_t PG_NAME(Memcpy3DPeer)(const PG_NAME(Memcpy3DPeerParms)* copy) {
  if (copy == nullptr) return polygpu_invalid_value();
  int current = 0;
  Error_t error = PG_NAME(GetDevice)(&current);
  for (const int device : {copy->srcDevice, copy->dstDevice, current}) {
    if (error == 0) error = PG_NAME(SetDevice)(device);
    if (error == 0) error = PG_NAME(DeviceSynchronize)();
  }
  if (error != 0) {
    static_cast<void>(PG_NAME(SetDevice)(current));
    return error;
  }
  error = PG_NAME(Memcpy3DPeerAsync)(copy);
  return error != 0 ? error : PG_NAME(StreamSynchronize)(nullptr);
}
