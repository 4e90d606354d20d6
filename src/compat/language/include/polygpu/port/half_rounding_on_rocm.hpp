// ROCm's conversions between halves and integers are plain casts, whatever rounding their names ask for, and
// do not saturate. In CUDA code, these names therefore choose the templates of narrow_functions.inc.
#pragma once

#define __half2short_rn __half2short_rn<>
#define __half2short_rz __half2short_rz<>
#define __half2short_rd __half2short_rd<>
#define __half2short_ru __half2short_ru<>
#define __short2half_rz __short2half_rz<>
#define __short2half_rd __short2half_rd<>
#define __short2half_ru __short2half_ru<>

#define __half2ushort_rn __half2ushort_rn<>
#define __half2ushort_rz __half2ushort_rz<>
#define __half2ushort_rd __half2ushort_rd<>
#define __half2ushort_ru __half2ushort_ru<>
#define __ushort2half_rz __ushort2half_rz<>
#define __ushort2half_rd __ushort2half_rd<>
#define __ushort2half_ru __ushort2half_ru<>

#define __half2int_rn __half2int_rn<>
#define __half2int_rz __half2int_rz<>
#define __half2int_rd __half2int_rd<>
#define __half2int_ru __half2int_ru<>
#define __int2half_rz __int2half_rz<>
#define __int2half_rd __int2half_rd<>
#define __int2half_ru __int2half_ru<>

#define __half2uint_rn __half2uint_rn<>
#define __half2uint_rz __half2uint_rz<>
#define __half2uint_rd __half2uint_rd<>
#define __half2uint_ru __half2uint_ru<>
#define __uint2half_rz __uint2half_rz<>
#define __uint2half_rd __uint2half_rd<>
#define __uint2half_ru __uint2half_ru<>

#define __half2ll_rn __half2ll_rn<>
#define __half2ll_rz __half2ll_rz<>
#define __half2ll_rd __half2ll_rd<>
#define __half2ll_ru __half2ll_ru<>
#define __ll2half_rz __ll2half_rz<>
#define __ll2half_rd __ll2half_rd<>
#define __ll2half_ru __ll2half_ru<>

#define __half2ull_rn __half2ull_rn<>
#define __half2ull_rz __half2ull_rz<>
#define __half2ull_rd __half2ull_rd<>
#define __half2ull_ru __half2ull_ru<>
#define __ull2half_rz __ull2half_rz<>
#define __ull2half_rd __ull2half_rd<>
#define __ull2half_ru __ull2half_ru<>
