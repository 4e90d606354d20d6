// Matrix fragments, as in CUDA's mma.h.
#pragma once
