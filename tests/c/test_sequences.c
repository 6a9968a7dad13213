// The fuzzer's sequences, from fixed seeds. An argument picks one seed.
#include <stdio.h>
#include <stdlib.h>

#include "support/choose.h"
#include "support/sequence.h"

int main(int argc, char **argv) {
  enum { SEEDS = 1500, CHOICES = 600 };
  unsigned long first = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
  for (unsigned long seed = first; seed < first + (argc > 1 ? 1 : SEEDS); seed++) {
    fprintf(stderr, "\rseed %lu ", seed);
    choose_from_seed(seed, CHOICES);
    play_sequence();
  }
}
