// Drawing single random numbers. What these give for a seed is promised to users for good:
// docs/math/random.md spells it out, and tests/oracle/random.test.js pins it.
#ifndef TD_KERNELS_RANDOM_H
#define TD_KERNELS_RANDOM_H

#include "tensordict.h"

// A multiple of 2^-bits from 0 up to but not including 1. `bits` is from 1 to 53.
double td_draw_fraction(td_rng *rng, int bits);
// With mean 0 and variance 1.
double td_draw_normal(td_rng *rng);
// A whole number below `count`, each as likely as the others. A count of 0 stands for 2^64.
uint64_t td_draw_below(td_rng *rng, uint64_t count);

#endif
