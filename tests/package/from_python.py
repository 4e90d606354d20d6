"""Loads the shared library with ctypes, and runs a kernel from source. Usage: from_python.py LIBRARY"""

import sys
from ctypes import CDLL, byref, c_char_p, c_double, c_int, c_size_t, c_void_p

library = CDLL(sys.argv[1])
library.polygpu_last_error.restype = c_char_p


def call(name, *arguments):
    assert getattr(library, "polygpu_" + name)(*arguments) == 0, library.polygpu_last_error()


def create(name, *arguments):
    handle = c_void_p()
    call(name, *arguments, byref(handle))
    return handle


call("init")
stream = create("stream_create", 0, 0)
buffer = create("allocate", stream, c_size_t(12))
source = b'extern "C" __global__ void count(int* out) { out[threadIdx.x] = 7 + threadIdx.x; }'
module = create("module_compile", create("group_create", None, c_size_t(0)), source, None)
shape, argument = (c_size_t * 7)(1, 1, 1, 3, 1, 1, 0), (c_void_p * 3)(buffer.value)
call("launch", stream, create("kernel_create", module, b"count"), shape, argument, c_size_t(1))
result = (c_int * 3)()
call("download", stream, buffer, c_size_t(0), result, c_size_t(12))
assert list(result) == [7, 8, 9]
call("stream_synchronize", stream, c_double(-1))
call("shutdown")
print("ctypes ran a kernel")
