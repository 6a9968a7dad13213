#include "engine/commit.h"

#include <string.h>

static size_t result_bytes(const td_job *job) {
  return (size_t)td_view_bytes(&job->result->view);
}

static td_block *source_block(const td_job *job) {
  return job->source->kind == TD_LEAF ? job->source->view.block : NULL;
}

// The most memory that some jobs need at once, and the job at which they do.
typedef struct {
  int64_t in_use, peak;
  const td_job *peak_job;
} demand;

static void add(demand *d, const td_job *job, int64_t bytes) {
  d->in_use += bytes;
  if (d->in_use <= d->peak) return;
  d->peak = d->in_use;
  d->peak_job = job;
}

// New blocks, less the old ones that replacements free on the way, of those that lie above `floor`.
static void add_new_blocks(demand *d, const td_job *job, uintptr_t floor) {
  for (; job; job = job->next) {
    if (job->can_reuse) continue;
    add(d, job, (int64_t)td_block_span(result_bytes(job)));
    const td_block *old = job->place.is_in_place ? source_block(job) : NULL;
    if (old && old->refs == 1 && old->address >= floor)
      d->in_use -= (int64_t)td_block_span(old->size);
  }
}

static demand demand_of(const td_job *copies, const td_job *replacements, bool counts_growth,
                        uintptr_t floor) {
  demand d = {0};
  for (const td_job *job = replacements; job && counts_growth; job = job->next) {
    if (!job->can_reuse || result_bytes(job) <= job->old_size) continue;
    add(&d, job, (int64_t)(td_block_span(result_bytes(job)) - td_block_span(job->old_size)));
  }
  add_new_blocks(&d, copies, floor);
  add_new_blocks(&d, replacements, floor);
  return d;
}

// Has `secure` set the memory aside, naming the leaf that needs the most if it cannot.
static td_status meet(demand d, td_status (*secure)(uint64_t)) {
  return d.peak_job ? td_blame(d.peak_job->source, secure((uint64_t)d.peak)) : TD_OK;
}

static td_status place_now(const td_job *job) {
  for (; job; job = job->next) {
    if (job->can_reuse) continue;
    TD_TRY(td_blame(job->source, td_arena_place(job->result->view.block, result_bytes(job))));
  }
  return TD_OK;
}

static td_status secure_in_place(td_job *copies, td_job *replacements) {
  // A loan splits the arena, and then only a block in hand is sure.
  bool places_now = td_arena_has_loans();
  uintptr_t floor = places_now ? UINTPTR_MAX : td_arena_floor();
  TD_TRY(meet(demand_of(copies, replacements, true, floor),
              places_now ? td_arena_expect : td_arena_secure));
  for (const td_job *job = replacements; job; job = job->next) {
    if (job->can_reuse) td_arena_want(source_block(job), result_bytes(job));
  }
  TD_TRY(td_arena_enlarge());
  if (!places_now) return meet(demand_of(copies, replacements, false, floor), td_arena_secure);
  TD_TRY(place_now(copies));
  return place_now(replacements);
}

static void run_within_source(const td_job *job) {
  td_view *from = &job->source->view, *to = &job->result->view;
  if (from->offset > 0) {
    memmove((void *)from->block->address, td_view_data(from), (size_t)td_view_bytes(from));
    from->offset = 0;
  }
  to->block = td_storage_retain(from->block);
  to->block->writes++;
  job->place.op->type->run(job, to);
  td_arena_shrink(to->block, result_bytes(job));
}

static void run(const td_job *job) {
  for (; job; job = job->next) {
    td_view *to = &job->result->view;
    if (job->can_reuse) {
      run_within_source(job);
    } else {
      if (!to->block->address) td_arena_place_secured(to->block, result_bytes(job));
      job->place.op->type->run(job, to);
    }
    if (job->place.is_in_place && source_block(job)) {
      td_storage_release(source_block(job));
      job->source->view.block = NULL;
    }
  }
}

void td_run_jobs(const td_job *copies, const td_job *replacements) {
  run(copies);
  run(replacements);
}

td_status td_secure_jobs(td_job *copies, td_job *replacements, bool in_place) {
  for (td_job *job = replacements; job; job = job->next) {
    if (job->can_reuse) job->old_size = source_block(job)->size;
  }
  td_status status = in_place ? secure_in_place(copies, replacements)
                              : meet(demand_of(copies, NULL, false, 0), td_arena_expect);
  if (status == TD_OK && !in_place) status = place_now(copies);
  if (status == TD_OK) return TD_OK;
  for (const td_job *job = replacements; job; job = job->next) {
    if (job->can_reuse) td_arena_shrink(source_block(job), job->old_size);
  }
  return status;
}
