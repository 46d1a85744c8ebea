/* The stages of a change set, in order. Each records its failure, and only the last two write. */
#ifndef EWI_FS_CHANGE_SET_H
#define EWI_FS_CHANGE_SET_H

#include "fs/change/tree.h"

typedef struct ewi_set {
    ewi_tree tree;
    const ew_apply_args *args;
    ewi_node **changed; /* by path, so a directory comes before what it holds */
    size_t count;
    ew_applied result;
    uint64_t names; /* a counter behind the names of what is set aside */
} ewi_set;

/* Checks that a change, the `number`th, has the fields that its action needs and no others. */
ew_code ewi_change_check(ew_op *op, const ew_file_change *change, size_t number);

/* Makes one change to the tree in memory. */
ew_code ewi_change_make(ewi_tree *tree, const ew_file_change *change);

/* Works out which nodes end up changed, and how. */
ew_code ewi_set_plan(ewi_set *set);

/* Fills in `result`, so that nothing after the commit needs memory. */
ew_code ewi_set_report(ewi_set *set);
ew_code ewi_set_invert(ewi_set *set);

/* Writes the drafts. ewi_set_clear removes what is left of them, and what the commit set aside. */
ew_code ewi_set_prepare(ewi_set *set);
ew_code ewi_set_commit(ewi_set *set);
void ewi_set_clear(ewi_set *set);

/* ---- What the stages share ---- */

/* The new content that a change gives a file (content.c). It sets `item->data`. */
ew_code ewi_content_store(ewi_tree *tree, const ewi_node *node, const ew_file_change *change,
                          ewi_item *item);
ew_code ewi_content_edit(ewi_tree *tree, const ewi_node *node, const ew_file_change *change,
                         ewi_item *item, bool *emptied);

/* Removal, renaming and the directories that they need (entries.c). */
ew_code ewi_change_remove(ewi_tree *tree, ewi_node *node, const ew_file_change *change);
ew_code ewi_change_rename(ewi_tree *tree, ewi_node *from, const ew_file_change *change,
                          ewi_node **out);
ew_code ewi_node_make_directory(ewi_tree *tree, ewi_node *node);

/* Gives a node that holds nothing `item`, whose data it takes over whatever it returns. */
ew_code ewi_node_fill(ewi_tree *tree, ewi_node *node, ewi_item item);

/* The node for a path of `change`, taken unless that only reads it; or NULL, and then return. */
ewi_node *ewi_change_find(ewi_tree *tree, const ew_file_change *change, const char *path,
                          bool follow);

/* Whether the file or link that is on disk there goes, or gets other content (plan.c). */
bool ewi_node_loses_content(const ewi_node *node);

/* Whether it is a file, a link or a directory whose mode is not its origin's. */
bool ewi_node_changes_mode(const ewi_node *node);

/* Whether it must be gone before what takes its place, or that of a parent, can come. */
bool ewi_node_is_in_the_way(const ewi_node *node);

/* Writes a name for a temporary entry, which no other is likely to have (prepare.c). */
void ewi_set_name(ewi_set *set, char name[EWI_ASIDE_NAME_SIZE]);

static inline bool ewi_is_leaf(mode_t mode)
{
    return mode && !S_ISDIR(mode);
}

#endif
