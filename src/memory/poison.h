// Tells AddressSanitizer which bytes of the arena are free; it sees only one big allocation.
#ifndef TD_MEMORY_POISON_H
#define TD_MEMORY_POISON_H

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define TD_POISON(address, bytes) __asan_poison_memory_region((void *)(address), bytes)
#define TD_UNPOISON(address, bytes) __asan_unpoison_memory_region((void *)(address), bytes)
#endif
#endif

#ifndef TD_POISON
#define TD_POISON(address, bytes) ((void)0)
#define TD_UNPOISON(address, bytes) ((void)0)
#endif

#endif
