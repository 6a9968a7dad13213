// Snapshots: views that keep the values they had when they were taken. A snapshot shares its
// storage, as any view does, until something is about to write there. Only then does it get a copy.
#ifndef TD_TREE_SNAPSHOT_H
#define TD_TREE_SNAPSHOT_H

#include "tree/node.h"

void td_snapshots_init(void);

// Whether any snapshot still shares the storage that it was taken of.
bool td_has_snapshots(void);
// Gives storage of its own to each snapshot for whose view `is_written` is true.
td_status td_part_snapshots(bool (*is_written)(const td_view *view));

#endif
