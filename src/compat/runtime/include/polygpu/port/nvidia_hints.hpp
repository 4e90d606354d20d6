// Hints for NVIDIA's compiler, which mean nothing elsewhere. Clusters matter only to code that calls their
// functions, and those do not carry over.
#pragma once

#define __maxnreg__(...)
#define __local_maxnreg__(...)
#define __cluster_dims__(...)
#define __inline_hint__
#define __nv_pure__
