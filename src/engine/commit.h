// Secures the memory for the walker's jobs, then runs them. Once a byte has moved, nothing can
// fail.
#ifndef TD_ENGINE_COMMIT_H
#define TD_ENGINE_COMMIT_H

#include "engine/op.h"

// `copies` only read their sources. `replacements` free or overwrite theirs, and so run last.
td_status td_secure_jobs(td_job *copies, td_job *replacements, bool in_place);
// Nothing may allocate between the two calls.
void td_run_jobs(const td_job *copies, const td_job *replacements);

#endif
