#pragma once

// The instruction sets for which Highway compiles the kernels: also those below the build's own, so
// that tests reach them all. Left out are those that add nothing here, and those whose vectors have
// a length that is unknown when compiling.
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_DISABLED_TARGETS \
  (HWY_AVX3_DL | HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#include <hwy/targets.h>
