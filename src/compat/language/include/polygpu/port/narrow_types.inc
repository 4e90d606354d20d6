// A 16-bit floating-point type, its pair, and their operators. They convert where CUDA's do, so that overloads
// resolve alike. cuda_fp16.h and cuda_bf16.h each include this once, after defining:
//
//   PG_ONE, PG_PAIR             the names of the two types
//   PG_ONE_RAW, PG_PAIR_RAW     and of the structs that hold their bits
//   PG_OTHER                    the other 16-bit type, which need only be declared
//   PG_NO_CONVERSIONS, PG_NO_OPERATORS, PG_NO_PAIR_OPERATORS    if the program has turned those off

struct PG_ONE_RAW {
  unsigned short x;
};

struct alignas(4) PG_PAIR_RAW {
  unsigned short x, y;
};

struct PG_ONE {
  PG_ONE() = default;

  // The raw struct is also the way to and from volatile memory.
  POLYGPU_INTRINSIC_PART constexpr PG_ONE(const PG_ONE_RAW& raw) : __x(raw.x) {}
  POLYGPU_INTRINSIC_PART PG_ONE& operator=(const PG_ONE_RAW& raw) { return *this = PG_ONE(raw); }
  POLYGPU_INTRINSIC_PART void operator=(const PG_ONE_RAW& raw) volatile { __x = raw.x; }
  POLYGPU_INTRINSIC_PART void operator=(const volatile PG_ONE_RAW& raw) volatile { __x = raw.x; }
  POLYGPU_INTRINSIC_PART operator PG_ONE_RAW() const { return {__x}; }
  POLYGPU_INTRINSIC_PART operator PG_ONE_RAW() const volatile { return {__x}; }

#ifndef PG_NO_CONVERSIONS
#define PG_FROM(Number)                                                                                    \
  POLYGPU_INTRINSIC_PART PG_ONE(Number value) { *this = polygpu::port::narrow::converted<PG_ONE>(value); } \
  POLYGPU_INTRINSIC_PART PG_ONE& operator=(Number value) { return *this = PG_ONE(value); }
#define PG_TO(Integer)                                                                         \
  POLYGPU_INTRINSIC_PART operator Integer() const {                                            \
    return polygpu::port::narrow::to_integer<Integer>(polygpu::port::narrow::to_float(*this)); \
  }
#define PG_FROM_AND_TO(Integer) PG_FROM(Integer) PG_TO(Integer) PG_FROM(unsigned Integer) PG_TO(unsigned Integer)
  PG_FROM(float)
  PG_FROM(double)
  PG_FROM_AND_TO(short)
  PG_FROM_AND_TO(int)
  PG_FROM_AND_TO(long)
  PG_FROM_AND_TO(long long)
  PG_TO(char)
  PG_TO(signed char)
  PG_TO(unsigned char)
#undef PG_FROM
#undef PG_TO
#undef PG_FROM_AND_TO

  template <class Other, std::enable_if_t<std::is_same<Other, PG_OTHER>::value, int> = 0>
  POLYGPU_INTRINSIC_PART explicit PG_ONE(Other other) : PG_ONE(polygpu::port::narrow::to_float(other)) {}

  POLYGPU_INTRINSIC_PART operator float() const { return polygpu::port::narrow::to_float(*this); }
  POLYGPU_INTRINSIC_PART constexpr operator bool() const { return (__x & 0x7fffU) != 0; }
#endif

 protected:
  unsigned short __x;  // CUDA's name, which derived classes use
};

struct alignas(4) PG_PAIR {
  PG_PAIR() = default;
  POLYGPU_INTRINSIC_PART constexpr PG_PAIR(const PG_ONE& low, const PG_ONE& high) : x(low), y(high) {}
  POLYGPU_INTRINSIC_PART constexpr PG_PAIR(const PG_PAIR_RAW& raw) : x(PG_ONE_RAW{raw.x}), y(PG_ONE_RAW{raw.y}) {}

  /// As in HIP.
  template <class Number, std::enable_if_t<std::is_arithmetic<Number>::value, int> = 0>
  POLYGPU_INTRINSIC_PART explicit PG_PAIR(Number both) : x(polygpu::port::narrow::nearest<PG_ONE>(both)), y(x) {}

  POLYGPU_INTRINSIC_PART operator PG_PAIR_RAW() const {
    return {polygpu::port::narrow::bits_of(x), polygpu::port::narrow::bits_of(y)};
  }

  PG_ONE x, y;
};
