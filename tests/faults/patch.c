/* A patch of several files, the reverse of its diff, and its undo. */
#include "replay.h"

#include <string.h>

static const char patch[] = "*** Begin Patch\n*** Add File: new/deep\n+x\n*** Update File: file\n"
                            "*** Move to: new/file\n@@ one\n-\xe2\x80\x83two\n+2\n*** End Patch\n";

static void act(play *p)
{
    const ew_patch_args *args = EW_ARGS(ew_patch_args, .text = patch, .no_sync = 1);
    const ew_applied *applied = ew_op_applied(step(p, ew_patch(p->world, args, NULL)));
    if (!applied)
        return;
    assert_int_equal(applied->count, 2);
    ewt_assert_contains(applied->diff, "-two\r\n+2\r\n");
    const ew_patch_args *back =
        EW_ARGS(ew_patch_args, .text = applied->diff, .reverse = 1, .dry_run = 1);
    const ew_applied *tried = ew_op_applied(step(p, ew_patch(p->world, back, NULL)));
    if (!tried)
        return;
    ewt_assert_contains(tried->diff, "-2\r\n+two\r\n");
    step(p, ew_fs_apply(p->world, EW_ARGS(ew_apply_args, .changes = applied->undo, .no_sync = 1),
                        NULL));
}

/* The tree is wholly as the last op to succeed left it. */
static void check(play *p)
{
    bool patched = false;
    for (size_t i = 0; i < p->op_count; i++) {
        if (ew_op_applied(p->ops[i]) && ew_op_effect(p->ops[i]) == EW_EFFECT_DONE)
            patched = strcmp(ew_op_name(p->ops[i]), "fs.apply") != 0;
    }
    assert_string_equal(ewt_get(p->t, patched ? "new/file" : "file", NULL),
                        patched ? "one\r\n2\r\n" : "one\r\ntwo\r\n");
    ew_op *list = ew_fs_list(p->t->world, EW_ARGS(ew_list_args, .path = p->t->dir), NULL);
    assert_int_equal(ew_op_listing(ewt_ok(p->t, list))->count, 1);
    if (patched)
        ewt_ok(p->t,
               ew_fs_remove(p->t->world,
                            EW_ARGS(ew_remove_args, .path = ewt_path(p->t, "new"), .recursive = 1),
                            NULL));
}

const scenario patch_scenario = {.open = open_local, .act = act, .check = check};
