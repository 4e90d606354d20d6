#pragma once

// Those of ROCm 6.2.
#define hipsparseVersionMajor 3
#define hipsparseVersionMinor 1
#define hipsparseVersionPatch 1
