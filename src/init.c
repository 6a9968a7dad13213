// Starting the core, and the figures that span its layers.
#include "engine/walk.h"
#include "memory/pool.h"
#include "tree/snapshot.h"

void td_init(const td_host *host) {
  td_pools_init(host);
  td_storage_init();
  td_nodes_init(host->first_serial);
  td_snapshots_init();
  td_walker_init();
}

td_stats td_memory_stats(void) {
  td_stats stats = td_arena_stats();
  stats.live_nodes = td_node_count();
  return stats;
}
