// Random use of the core, for the fuzzer and for the seeded test.
#ifndef TESTS_SUPPORT_SEQUENCE_H
#define TESTS_SUPPORT_SEQUENCE_H

// In a new arena, chooses calls, loans, frees and shortages of memory until the choices run out.
void play_sequence(void);

#endif
