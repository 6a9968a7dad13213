// The batch planner: the cheapest way to group items of different lengths.
//
// Some optimum takes its batches as runs of the sorted lengths, so with `cost[i]` the best cost of
// the i shortest items, cost[i] = min over j of cost[j] + call + (i - j) * length[i - 1].
// Once a later start j beats an earlier one it does so for every larger i. The useful starts
// therefore form a queue, and the whole plan takes O(n log n) for any limits.

#include "batch/plan.h"

#include <stdbool.h>

typedef struct {
  const td_plan_limits *limits;
  uint64_t *items; // Length above, complemented index below: ties sort latest first.
  double *cost;
} planner;

static void sift_down(uint64_t *items, uint32_t root, uint32_t count) {
  uint64_t item = items[root];
  for (uint32_t child = 2 * root + 1; child < count; child = 2 * root + 1) {
    if (child + 1 < count && items[child + 1] > items[child]) child++;
    if (items[child] <= item) break;
    items[root] = items[child];
    root = child;
  }
  items[root] = item;
}

static void heap_sort(uint64_t *items, uint32_t count) {
  for (uint32_t root = count / 2; root-- > 0;) sift_down(items, root, count);
  while (count-- > 1) {
    uint64_t largest = items[0];
    items[0] = items[count];
    items[count] = largest;
    sift_down(items, 0, count);
  }
}

static double longest_before(const planner *p, uint32_t end) {
  return (double)(uint32_t)(p->items[end - 1] >> 32);
}

// Whether the batch that ends at `end` should start at `later`. A tie keeps the fuller batch.
static bool later_start_wins(const planner *p, uint32_t earlier, uint32_t later, uint32_t end) {
  double longest = longest_before(p, end);
  double count = end - earlier;
  return count > p->limits->max_batch_size || count * longest > p->limits->max_tokens ||
         p->cost[later] - p->cost[earlier] < (later - earlier) * longest;
}

// The first end at which `later` wins, or count + 1 if it never does.
static uint32_t takeover(const planner *p, uint32_t earlier, uint32_t later, uint32_t count) {
  uint32_t low = later + 1;
  uint32_t high = count + 1;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (later_start_wins(p, earlier, later, middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

uint32_t td_plan_batches(uint32_t *items, uint32_t count, const td_plan_limits *limits,
                         uint32_t *sizes, void *workspace) {
  if (count == 0) return 0;
  planner p = {limits, workspace, (double *)workspace + count};
  uint32_t *start = (uint32_t *)(p.cost + count + 1); // By end: where its last batch starts.
  uint32_t *queue = start + count + 1;
  uint32_t *wins_from = sizes; // By place in the queue.

  for (uint32_t i = 0; i < count; i++) p.items[i] = (uint64_t)items[i] << 32 | (uint32_t)~i;
  heap_sort(p.items, count);

  // A call dearer than all possible padding gives the same plan, but would cost precision.
  double call_cost = count * longest_before(&p, count) + 1;
  if (limits->call_cost < call_cost) call_cost = limits->call_cost;

  uint32_t head = 0;
  uint32_t tail = 0;
  p.cost[0] = 0;
  for (uint32_t end = 1; end <= count; end++) {
    uint32_t from = end;
    while (tail > head) {
      from = takeover(&p, queue[tail - 1], end - 1, count);
      if (from > wins_from[tail - 1]) break;
      tail--;
    }
    queue[tail] = end - 1;
    wins_from[tail++] = from;
    while (tail - head > 1 && wins_from[head + 1] <= end) head++;
    start[end] = queue[head];
    p.cost[end] = p.cost[start[end]] + call_cost + (end - start[end]) * longest_before(&p, end);
  }

  uint32_t batches = 0;
  for (uint32_t end = count; end > 0; end = start[end]) sizes[batches++] = end - start[end];
  for (uint32_t i = 0; i < count; i++) items[i] = ~(uint32_t)p.items[count - 1 - i];
  return batches;
}
