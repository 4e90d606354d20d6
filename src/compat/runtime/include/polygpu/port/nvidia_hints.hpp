// Hints for NVIDIA's compiler, which mean nothing elsewhere. Clusters matter only to code that calls their
// functions, and those do not carry over.
#pragma once

#define __maxnreg__(...)
#define __local_maxnreg__(...)
#define __cluster_dims__(...)
#define __inline_hint__
#define __nv_pure__

// nvcc puts a stand-in for a device lambda into host code. Elsewhere a lambda is just that.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
