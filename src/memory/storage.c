#include "memory/storage.h"

#include "memory/pool.h"

static td_pool records;
static uint32_t last_id, current_stamp;

void td_storage_init(void) {
  records = TD_POOL_OF(td_block);
  last_id = 0;
}

td_status td_storage_new(td_block **block) {
  void *cell;
  TD_TRY(td_pool_take(&records, &cell));
  *block = cell;
  **block = (td_block){.refs = 1, .id = ++last_id};
  return TD_OK;
}

void td_storage_release(td_block *block) {
  if (!block || --block->refs > 0) return;
  if (block->address) td_arena_remove(block);
  td_pool_give(&records, block);
}

void td_stamps_clear(void) {
  current_stamp++;
}

bool td_is_stamped(const td_block *block) {
  return block->stamp == current_stamp;
}

bool td_stamp(td_block *block) {
  bool was_stamped = td_is_stamped(block);
  block->stamp = current_stamp;
  return was_stamped;
}
