#pragma once

// Those of ROCm 6.2.
#define hipfftVersionMajor 1
#define hipfftVersionMinor 0
#define hipfftVersionPatch 15
