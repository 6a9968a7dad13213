// Lets libFuzzer choose the calls. To see a finding's, run it again with TD_TRACE=1.
#include "support/choose.h"
#include "support/sequence.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
  enum { LONGEST = 512 };
  choose_from(bytes, TD_MIN(count, (size_t)LONGEST));
  play_sequence();
  return 0;
}
