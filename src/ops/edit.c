// A container's own edits: set, update, delete and rename. Each prepares everything that can fail
// on a draft, and only then touches the container.
#include "engine/join.h"
#include "engine/views.h"
#include "ops/keys.h"

static td_node *evicted; // linked by `next`

static void evict(td_node *entry, td_node *former_parent) {
  entry->former_parent = former_parent;
  entry->next = evicted;
  evicted = entry;
}

td_node *td_take_evicted(td_node **former_parent) {
  td_node *entry = evicted;
  if (entry) {
    evicted = entry->next;
    *former_parent = entry->former_parent;
  }
  return entry;
}

static td_status check_no_cycle(const td_node *container, const td_node *entry) {
  for (const td_node *above = container; above; above = above->parent) {
    if (entry->origin != above) continue;
    return td_blame(entry, TD_FAIL(TD_ARGUMENT, "a container inside itself would make a cycle"));
  }
  if (!entry->draft.is_loose) return TD_OK;
  TD_EACH_CHILD(child, entry) TD_TRY(check_no_cycle(container, child));
  return TD_OK;
}

// Whether the entries of `entry` go into the container that is already there, or NULL.
static bool goes_into(const td_node *entry, const td_node *existing, bool merges) {
  bool may_merge = entry->draft.is_path || (merges && td_is_container(entry));
  return may_merge && existing && td_is_container(existing);
}

static td_status prepare(td_node *container, td_node *draft, bool merges);

// The draft is cut into a piece for each member. The pieces wait in its `hidden`.
static td_status prepare_members(td_node *stack, td_node *draft, bool merges) {
  if (draft->kind == TD_DICT) {
    TD_EACH_CHILD(entry, draft) TD_TRY(check_no_cycle(stack, entry));
    // Only the entries have to fit, whatever batch size they came with.
    draft->draft.is_loose = true;
  }
  TD_TRY(td_fit(draft, &stack->shape));
  TD_TRY(td_rows(draft, stack->stack_dim, &draft->hidden));
  td_forget_origins(draft->hidden);
  TD_EACH_CHILD(member, stack)
  TD_TRY(prepare(member, td_child(draft->hidden, member->key), merges));
  return TD_OK;
}

static td_status prepare_entry(td_node *container, td_node *entry, bool merges) {
  td_node *existing = td_child(container, entry->key);
  if (existing && entry->origin == existing) return TD_OK;
  TD_TRY(check_no_cycle(container, entry));
  if (goes_into(entry, existing, merges)) return prepare(existing, entry, merges);
  if (existing && entry->draft.is_path) {
    return td_blame(entry, TD_FAIL(TD_KEY, "the path leads through an entry that is no container"));
  }
  TD_TRY(td_check_writable(container));
  TD_TRY(td_fit(entry, &container->shape));
  return td_check_depth(container, entry);
}

static td_status prepare(td_node *container, td_node *draft, bool merges) {
  container = td_stand_in_or_itself(container);
  if (container->kind == TD_LAZY) return prepare_members(container, draft, merges);
  if (draft->kind == TD_LAZY) {
    TD_TRY(td_stack_members(draft, true, &draft->hidden));
    draft = draft->hidden;
    td_forget_origins(draft);
  }
  TD_EACH_CHILD(entry, draft) TD_TRY(prepare_entry(container, entry, merges));
  return TD_OK;
}

// A hidden node goes by a hash of its path. A clash only frees it early.
static td_atom extend(td_atom hash, td_atom key) {
  return hash * 65599 + key;
}

// An adopted node whose contents were dealt out has no place of its own, but must stay usable.
static void hide_adopted(td_node *container, td_node *entry, td_atom key) {
  if (entry->draft.role == TD_ADOPTS) td_hide(container, key, entry->origin);
  entry->draft.role = TD_ONLY_MADE_FROM;
  if (!entry->draft.is_loose) return;
  TD_EACH_CHILD(child, entry) hide_adopted(container, child, extend(key, child->key));
}

static void commit(td_node *container, td_node *draft, bool merges) {
  container = td_stand_in_or_itself(container);
  td_unsettle(container);
  if (container->kind == TD_LAZY) {
    TD_EACH_CHILD(member, container) commit(member, td_child(draft->hidden, member->key), merges);
    hide_adopted(container, draft, 0);
    return;
  }
  td_node *entries = draft->kind == TD_LAZY ? draft->hidden : draft;
  for (td_node *entry = entries->children.first, *next; entry; entry = next) {
    next = entry->next;
    td_node *existing = td_child(container, entry->key);
    if (existing && entry->origin == existing) continue;
    if (goes_into(entry, existing, merges)) {
      commit(existing, entry, merges);
      continue;
    }
    td_unlink(entry);
    if (existing) {
      td_substitute(existing, entry);
      evict(existing, container);
    } else {
      td_append(container, entry->key, entry);
    }
    td_adopt(entry);
  }
  hide_adopted(container, draft, 0);
}

// Consumes `draft`.
static td_status merge(td_node *container, td_node *draft, bool merges) {
  td_status status = draft->origin == container ? TD_OK : prepare(container, draft, merges);
  if (status == TD_OK && draft->origin != container) commit(container, draft, merges);
  td_node_free(draft);
  return status;
}

td_status td_update(td_node *container, td_node *draft) {
  return merge(container, draft, true);
}

// The first `followed` keys of the path lead through the containers that are there. Any later ones
// get new dicts, in place of what is there.
static td_status set_at(td_node *container, td_path path, int followed, td_node *draft) {
  for (int i = path.count - 1; i >= 0; i--) {
    td_node *step;
    TD_TRY(td_unless_failed(td_draft_dict(0, &step), &draft));
    step->draft.is_path = i <= followed;
    td_append(step, path.at[i], draft);
    draft = step;
  }
  return merge(container, draft, false);
}

td_status td_set(td_node *container, td_path path, td_node *draft) {
  return set_at(container, path, path.count - 1, draft);
}

static td_status remove_at(td_node *node, td_path path, bool commits) {
  node = td_stand_in_or_itself(node);
  if (node->kind == TD_LAZY) {
    TD_EACH_CHILD(member, node) TD_TRY(remove_at(member, path, commits));
    td_atom hash = 0;
    for (int i = 0; i < path.count; i++) hash = extend(hash, path.at[i]);
    if (commits) td_hide(node, hash, NULL);
    return TD_OK;
  }
  td_node *entry = td_child(node, path.at[0]);
  if (path.count > 1) return remove_at(entry, (td_path){path.count - 1, path.at + 1}, commits);
  if (!commits) return td_check_writable(node);
  td_unlink(entry);
  evict(entry, node);
  return TD_OK;
}

td_status td_remove(td_node *container, td_path path) {
  TD_TRY(td_check_has(container, path));
  TD_TRY(remove_at(container, path, false));
  return remove_at(container, path, true);
}

static void move_to_end(td_node *node, td_path path) {
  node = td_stand_in_or_itself(node);
  if (node->kind == TD_LAZY) {
    TD_EACH_CHILD(member, node) move_to_end(member, path);
  } else if (path.count > 1) {
    move_to_end(td_child(node, path.at[0]), (td_path){path.count - 1, path.at + 1});
  } else {
    td_node *entry = td_child(node, path.at[0]);
    td_unlink(entry);
    td_append(node, path.at[0], entry);
  }
}

// Moves an entry into new dicts under its own key.
static td_status nest(td_node *container, td_path from, td_path to) {
  td_node *view, *entry = td_find(container, from), *former_parent;
  TD_TRY(td_entry_view(container, from, from.count, &view));
  td_forget_origins(view);
  TD_TRY(set_at(container, to, from.count - 1, view));
  move_to_end(container, from);
  if (!entry) return TD_OK;
  // Where no lazy stack is in the way, the entry itself moves, and keeps its identity.
  td_node *stand_in = td_find(container, to);
  td_draft_adopt(stand_in, td_take_evicted(&former_parent));
  td_adopt(stand_in);
  return TD_OK;
}

td_status td_rename(td_node *container, td_path from, td_path to) {
  TD_TRY(td_check_has(container, from));
  int common = 0;
  while (common < from.count && common < to.count && from.at[common] == to.at[common]) common++;
  if (common == from.count && common == to.count) return TD_OK;
  if (common == to.count) {
    return TD_FAIL(TD_KEY, "cannot rename '%P' to '%P', which holds it", &from, &to);
  }
  TD_TRY(remove_at(container, from, false));
  if (common == from.count) return nest(container, from, to);
  td_node *view;
  TD_TRY(td_entry_view(container, from, common + 1, &view));
  td_forget_origins(view);
  TD_TRY(td_set(container, to, view));
  // Where no lazy stack is in the way, the entry itself moves, and keeps its identity.
  td_node *entry = td_find(container, from), *stand_in = td_find(container, to);
  if (!entry || !stand_in) return remove_at(container, from, true);
  td_unlink(entry);
  td_draft_adopt(stand_in, entry);
  td_adopt(stand_in);
  return TD_OK;
}
