// NVTX, on polygpu's timeline and on ROCTx. C may include it too.
//
// Its guard is NVIDIA's, so that a file which also includes a project's own copy gets just the first of the
// two.
#ifndef NVTX_VERSION
#define NVTX_VERSION 3

#include <polygpu/port/nvtx_call.h>

#define NVTX_API
#define NVTX_DECLSPEC
#define NVTX_INLINE_STATIC static inline
#define NVTX_SUCCESS 0
#define NVTX_FAIL 1
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_RESOURCE_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxResourceAttributes_t))
#define NVTX_RESOURCE_MAKE_TYPE(kind, index) (NVTX_RESOURCE_CLASS_##kind << 16 | (index))
#define NVTX_RESOURCE_CLASS_GENERIC 1

// NOLINTBEGIN(modernize-use-using, modernize-use-nullptr)
typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st nvtxDomainRegistration, *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st nvtxStringRegistration, *nvtxStringHandle_t;
typedef struct nvtxResourceHandle* nvtxResourceHandle_t;

typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;

typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef enum nvtxResourceGenericType_t {
  NVTX_RESOURCE_TYPE_UNKNOWN,
  NVTX_RESOURCE_TYPE_GENERIC_POINTER = NVTX_RESOURCE_MAKE_TYPE(GENERIC, 1),
  NVTX_RESOURCE_TYPE_GENERIC_HANDLE,
  NVTX_RESOURCE_TYPE_GENERIC_THREAD_NATIVE,
  NVTX_RESOURCE_TYPE_GENERIC_THREAD_POSIX
} nvtxResourceGenericType_t;

typedef union nvtxMessageValue_t {
  const char* ascii;
  const wchar_t* unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union payload_t {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_v2, nvtxEventAttributes_t;

typedef struct nvtxResourceAttributes_v0 {
  uint16_t version, size;
  int32_t identifierType;
  union identifier_t {
    const void* pValue;
    uint64_t ullValue;
  } identifier;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxResourceAttributes_v0, nvtxResourceAttributes_t;

#ifdef __cplusplus
extern "C" {
#endif

// clang-format off
POLYGPU_NVTX_CALL(void, nvtxInitialize, (const void* reserved), )

POLYGPU_NVTX_CALL(void, nvtxMarkA, (const char* message), )
POLYGPU_NVTX_CALL(void, nvtxMarkW, (const wchar_t* message), )
POLYGPU_NVTX_CALL(void, nvtxMarkEx, (const nvtxEventAttributes_t* event), )
POLYGPU_NVTX_CALL(void, nvtxDomainMarkEx, (nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event), )

POLYGPU_NVTX_CALL(int, nvtxRangePushA, (const char* message), NVTX_NO_PUSH_POP_TRACKING)
POLYGPU_NVTX_CALL(int, nvtxRangePushW, (const wchar_t* message), NVTX_NO_PUSH_POP_TRACKING)
POLYGPU_NVTX_CALL(int, nvtxRangePushEx, (const nvtxEventAttributes_t* event), NVTX_NO_PUSH_POP_TRACKING)
POLYGPU_NVTX_CALL(int, nvtxDomainRangePushEx, (nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event), NVTX_NO_PUSH_POP_TRACKING)
POLYGPU_NVTX_CALL(int, nvtxRangePop, (void), NVTX_NO_PUSH_POP_TRACKING)
POLYGPU_NVTX_CALL(int, nvtxDomainRangePop, (nvtxDomainHandle_t domain), NVTX_NO_PUSH_POP_TRACKING)

POLYGPU_NVTX_CALL(nvtxRangeId_t, nvtxRangeStartA, (const char* message), 0)
POLYGPU_NVTX_CALL(nvtxRangeId_t, nvtxRangeStartW, (const wchar_t* message), 0)
POLYGPU_NVTX_CALL(nvtxRangeId_t, nvtxRangeStartEx, (const nvtxEventAttributes_t* event), 0)
POLYGPU_NVTX_CALL(nvtxRangeId_t, nvtxDomainRangeStartEx, (nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event), 0)
POLYGPU_NVTX_CALL(void, nvtxRangeEnd, (nvtxRangeId_t range), )
POLYGPU_NVTX_CALL(void, nvtxDomainRangeEnd, (nvtxDomainHandle_t domain, nvtxRangeId_t range), )

POLYGPU_NVTX_CALL(nvtxDomainHandle_t, nvtxDomainCreateA, (const char* name), NULL)
POLYGPU_NVTX_CALL(nvtxDomainHandle_t, nvtxDomainCreateW, (const wchar_t* name), NULL)
POLYGPU_NVTX_CALL(void, nvtxDomainDestroy, (nvtxDomainHandle_t domain), )
POLYGPU_NVTX_CALL(nvtxStringHandle_t, nvtxDomainRegisterStringA, (nvtxDomainHandle_t domain, const char* text), NULL)
POLYGPU_NVTX_CALL(nvtxStringHandle_t, nvtxDomainRegisterStringW, (nvtxDomainHandle_t domain, const wchar_t* text), NULL)

POLYGPU_NVTX_CALL(void, nvtxNameCategoryA, (uint32_t category, const char* name), )
POLYGPU_NVTX_CALL(void, nvtxNameCategoryW, (uint32_t category, const wchar_t* name), )
POLYGPU_NVTX_CALL(void, nvtxDomainNameCategoryA, (nvtxDomainHandle_t domain, uint32_t category, const char* name), )
POLYGPU_NVTX_CALL(void, nvtxDomainNameCategoryW, (nvtxDomainHandle_t domain, uint32_t category, const wchar_t* name), )
POLYGPU_NVTX_CALL(void, nvtxNameOsThreadA, (uint32_t thread, const char* name), )
POLYGPU_NVTX_CALL(void, nvtxNameOsThreadW, (uint32_t thread, const wchar_t* name), )
POLYGPU_NVTX_CALL(nvtxResourceHandle_t, nvtxDomainResourceCreate, (nvtxDomainHandle_t domain, nvtxResourceAttributes_t* resource), NULL)
POLYGPU_NVTX_CALL(void, nvtxDomainResourceDestroy, (nvtxResourceHandle_t resource), )
// clang-format on
// NOLINTEND(modernize-use-using, modernize-use-nullptr)

#ifdef __cplusplus
}
#endif

#ifdef UNICODE
#define nvtxMark nvtxMarkW
#define nvtxRangePush nvtxRangePushW
#define nvtxRangeStart nvtxRangeStartW
#define nvtxDomainCreate nvtxDomainCreateW
#define nvtxDomainRegisterString nvtxDomainRegisterStringW
#define nvtxNameCategory nvtxNameCategoryW
#define nvtxDomainNameCategory nvtxDomainNameCategoryW
#define nvtxNameOsThread nvtxNameOsThreadW
#else
#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainRegisterString nvtxDomainRegisterStringA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxDomainNameCategory nvtxDomainNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#endif

// A project's own copy of the headers for these names would not compile on top of this file, so ours come
// first.
#include <polygpu/port/nvtx_cuda.h>

#endif
