#include "engine/visit.h"

#include "tree/snapshot.h"

typedef struct {
  td_visitor *visit;
  void *context;
  bool checks_writable;
} pass;

static td_status check_writable_storage(const td_node *node) {
  TD_TRY(td_check_not_copy(node));
  bool overlaps = node->kind == TD_LEAF ? td_view_overlaps(&node->view) : node->flags.is_expanded;
  if (!overlaps) return TD_OK;
  return td_blame(node,
                  TD_FAIL(TD_ARGUMENT, "cannot write through expanded elements or windows that "
                                       "overlap in memory; clone first"));
}

static td_status visit_node(const pass *p, td_node *node, const td_operand *operands);

static td_status visit_child(const pass *p, td_node *child, const td_operand *operands) {
  const td_node *parent = child->parent;
  td_operand inner[TD_MAX_OPERANDS];
  for (int i = 0; i < TD_MAX_OPERANDS; i++) {
    if (parent->kind == TD_DICT) {
      inner[i] = td_operand_of_entry(operands[i], child->key);
    } else {
      inner[i] = operands[i];
      TD_TRY(td_blame(parent, td_operand_to_member(&inner[i], parent->stack_dim, child->key,
                                                   parent->children.count)));
    }
    if (operands[i].node && !inner[i].node) return TD_OK;
  }
  return visit_node(p, child, inner);
}

static td_status visit_node(const pass *p, td_node *node, const td_operand *operands) {
  if (p->checks_writable) TD_TRY(check_writable_storage(node));
  if (p->checks_writable && node->kind == TD_LEAF) node->view.block->writes++;
  if (!td_is_container(node)) return td_blame(node, p->visit(node, operands, p->context));
  TD_EACH_CHILD(child, node) TD_TRY(visit_child(p, child, operands));
  return TD_OK;
}

static td_status run_pass(pass p, td_node *node, td_node *const *nodes) {
  td_operand operands[TD_MAX_OPERANDS];
  for (int i = 0; i < TD_MAX_OPERANDS; i++) operands[i] = (td_operand){.node = nodes[i]};
  return visit_node(&p, node, operands);
}

td_status td_visit(td_node *node, td_node *const *operands, td_visitor *visit, void *context) {
  return run_pass((pass){visit, context, .checks_writable = false}, node, operands);
}

static td_status stamp_written(td_node *node, const td_operand *operands, void *context) {
  (void)operands, (void)context;
  if (node->kind == TD_LEAF) td_stamp_leaf(node);
  return TD_OK;
}

td_status td_check_write(td_node *node, td_node *const *operands, td_visitor *check,
                         void *context) {
  TD_TRY(run_pass((pass){check, context, .checks_writable = true}, node, operands));
  if (!td_has_snapshots()) return TD_OK;
  td_stamps_clear();
  TD_TRY(td_visit(node, operands, stamp_written, NULL));
  return td_part_snapshots(td_meets_stamp);
}
