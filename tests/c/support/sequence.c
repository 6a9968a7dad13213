#include "support/sequence.h"

#include "support/build.h"
#include "support/choose.h"
#include "support/host.h"
#include "support/world.h"

enum { BALLASTS = 4, ROOMY_CAP = 2 << 20 };

// Blocks that lie among the trees' storage, and nodes that use up the room for metadata.
static td_node *ballast[BALLASTS], *hoard;

static void drop_ballast(int slot) {
  CHECK(!ballast[slot] || has_mark(ballast[slot], ballast[slot]->shape.size[0], (uint8_t)slot));
  td_node_free(ballast[slot]);
  ballast[slot] = NULL;
}

// Either a small block, or one that leaves only a little free.
static void replace_ballast(void) {
  int slot = choose(BALLASTS);
  drop_ballast(slot);
  size_t little = (size_t)choose(256) * 8, free_bytes = host_free_bytes();
  size_t bytes = one_in(2) && free_bytes > little ? free_bytes - little : little;
  if (td_tensor_new(INTS((int64_t)bytes), TD_UINT8, &ballast[slot]) == TD_OK) {
    fill_with_mark(ballast[slot], (uint8_t)slot);
  }
}

// Enough small pads in a row for the arena to set spare room aside.
static void lengthen_ballast(void) {
  int slot = choose(BALLASTS);
  td_node *bytes = ballast[slot];
  if (!bytes) return;
  size_t marked = bytes->shape.size[0];
  td_pad_options one_step = {.widths = INTS(0, 1 + choose(64))};
  for (int steps = choose(48); steps > 0; steps--) td_pad(bytes, &one_step, NULL);
  CHECK_SOUND(td_memory_check());
  CHECK(has_mark(bytes, marked, (uint8_t)slot));
  fill_with_mark(bytes, (uint8_t)slot);
}

static void replace_hoard(void) {
  td_node_free(hoard);
  hoard = hoard_nodes(one_in(3) ? 0 : 4 * (size_t)choose(256));
}

static void change_limits(void) {
  int kind = choose(4);
  if (one_in(8)) td_memory_use_long_steps();
  host_refuses_growth = kind == 3;
  CHECK_OK(td_memory_cap(kind == 2 ? host_linear_bytes() : ROOMY_CAP));
}

static void add_tree(void) {
  td_shape batch_size = choose_longer((td_shape){0}, 2);
  world_add(choose_tree(&batch_size, 2));
}

static const action *choose_action(void) {
  if (one_in(32)) return batch_actions;
  if (one_in(12)) return buffer_actions + one_in(4);
  const action *list = one_in(3) ? tree_actions : shape_actions;
  if (one_in(8)) list = math_actions;
  if (one_in(16)) list = along_actions;
  if (one_in(12)) list = tensor_actions;
  if (one_in(32)) list = audio_actions;
  int count = 0;
  while (list[count].name) count++;
  // Padding in place has the most ways to go wrong.
  return list == shape_actions && one_in(6) ? list : list + choose(count);
}

static void perform_action(td_node *node) {
  const action *a = choose_action();
  bool in_place = a->works_in_place && !one_in(4);
  unsigned fault = one_in(3) ? 1 + (unsigned)choose(64) : 0;
  check_context = a->name;
  world_perform(a, node, in_place, fault ? (fault_range){fault, fault} : NO_FAULTS);
}

static void take_step(void) {
  td_node *tree = world_choose_tree();
  switch (tree ? choose(24) : 1) {
  case 1:
  case 2:
    add_tree();
    break;
  case 3:
    world_free_a_tree();
    break;
  case 4:
    world_lend(choose_within(tree), (uint64_t)choose(256) * 512);
    break;
  case 5:
  case 6:
    world_end_a_loan();
    break;
  case 7:
    replace_ballast();
    break;
  case 8:
    drop_ballast(choose(BALLASTS));
    break;
  case 9:
    replace_hoard();
    break;
  case 10:
    change_limits();
    break;
  case 11:
    lengthen_ballast();
    break;
  default:
    perform_action(choose_within(tree));
  }
}

void play_sequence(void) {
  host_start();
  CHECK_OK(td_memory_cap(ROOMY_CAP));
  while (has_choices()) take_step();
  for (int slot = 0; slot < BALLASTS; slot++) drop_ballast(slot);
  td_node_free(hoard);
  hoard = NULL;
  world_end();
}
