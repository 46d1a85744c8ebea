/* Random changes to a tree: git's diff of them is applied here, and the diff from here by git. */
#include "patching.h"
#include "random.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ROUNDS = 40,
    MOST_LINES = 40
};

#define PICK(seed, list) (list)[random_below(seed, sizeof(list) / sizeof *(list))]

/* Some are files in one round and directories in the next. */
static const char *const names[] = {"a",   "b",       "d",     "d/a",  "d/e",        "d/e/f",
                                    "x y", "x y/z b", "q\"\t", "grün", "caf\xe9",    "~/h",
                                    "b/b", "-",       "c.txt", "t\\",  "long/way/in"};

/* Few, so that they repeat, and each awkward for a parser or for a loose match. */
static const char *const lines[] = {"",      "x",          "x ",    " x",  "-- c",
                                    "++ d",  "- ",         "@@ -1", "```", "\\ back",
                                    "\ttab", "diff --git", "}",     "***"};

static const char *random_line(ewt *t, uint64_t *seed, const char *ending)
{
    if (!random_below(seed, 12))
        ending = random_below(seed, 2) ? "\n" : "\r\n";
    if (random_below(seed, 2))
        return ewt_format(t, "%s%s", PICK(seed, lines), ending);
    return ewt_format(t, "line %zu%s", random_below(seed, 1000), ending);
}

/* Keeps most lines of `old`, and adds some. */
static const char *vary(ewt *t, uint64_t *seed, const char *old)
{
    const char *ending = random_below(seed, 4) ? "\n" : "\r\n";
    char *text = ewt_format(t, "%s", "");
    for (size_t count = *old ? 0 : random_below(seed, MOST_LINES); count; count--)
        text = ewt_format(t, "%s%s", text, random_line(t, seed, ending));
    while (*old) {
        int length = (int)strcspn(old, "\n");
        text = ewt_format(t, "%s%s%.*s", text,
                          random_below(seed, 12) ? "" : random_line(t, seed, ending),
                          random_below(seed, 12) ? length + 1 : 0, old);
        old += length + (old[length] != '\0');
    }
    if (*text && !random_below(seed, 5))
        text[strlen(text) - 1] = '\0';
    return text;
}

/* Many of these fail, as when a parent is a file. Those that succeed are the change. */
static void disturb(ewt *t, uint64_t *seed)
{
    const char *name = ewt_format(t, "%s/ours/%s", t->dir, PICK(seed, names));
    const char *other = ewt_format(t, "%s/ours/%s", t->dir, PICK(seed, names));
    struct stat status;
    bool is_file = lstat(name, &status) == 0 && S_ISREG(status.st_mode);
    size_t choice = random_below(seed, 12);
    ew_op *op;
    if (choice < 7)
        op = FS_WRITE(t, .path = choice || !is_file ? name : other, .no_sync = 1,
                      .text = vary(t, seed, is_file ? ewt_get(t, name, NULL) : ""));
    else if (choice == 7)
        op = FS_REMOVE(t, .path = name, .recursive = 1);
    else if (choice < 10)
        op = FS_RENAME(t, .from = name, .to = other);
    else if (is_file && choice == 10)
        op = FS_CHMOD(t, .path = name, .mode = status.st_mode & S_IXUSR ? 0644 : 0755);
    else
        op = FS_SYMLINK(t, .path = name,
                        .target = random_below(seed, 2) ? "/dev/null/a" : "/dev/null/b");
    ewt_wait(t, ewt_keep(t, op));
}

/* The directory holds what git's tree of that name does. */
static void assert_tree(ewt *t, const char *directory, const char *tree)
{
    ewt_sh(t,
           GIT_ENV
           "cd %s && export GIT_DIR=../ours/.git GIT_WORK_TREE=. GIT_INDEX_FILE=../index && "
           "rm -f ../index && git add -A && git diff --cached --exit-code %s >&2",
           directory, tree);
}

static void patches_pass_both_ways_between_git_and_here(void **state)
{
    ewt *t = *state;
    const char *const options[] = {"",      "-U0",         "-U1 --no-renames",
                                   "-C -C", "--no-prefix", "-U9 --patience"};
    uint64_t seed = random_seed();
    umask(022);
    ewt_sh(t, GIT_ENV "mkdir patched theirs && git init -q ours");
    const char *old = ewt_sh(t, GIT_ENV "git -C ours write-tree | tr -d '\\n'");
    const char *cwd = ewt_path(t, "patched");
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < 14; i++)
            disturb(t, &seed);
        const char *option = options[round % 6];
        const char *new =
            ewt_sh(t,
                   GIT_ENV "cd ours && git add -A && git diff --cached %s %s > ../theirs.diff && "
                           "git write-tree | tr -d '\\n'",
                   option, old);
        if (strcmp(old, new) == 0)
            continue;
        /* Without context, nothing shows whether a line's ending is meant. */
        ew_patch_args args = {.size = sizeof args,
                              .cwd = cwd,
                              .no_sync = 1,
                              .binary = strcmp(option, "-U0") == 0,
                              .text = ewt_get(t, "theirs.diff", NULL)};
        const ew_applied *applied = APPLIED(t, ew_patch(t->world, &args, NULL));
        assert_tree(t, "patched", new);
        ewt_put_bytes(t, "ours.diff", applied->diff, applied->diff_length);
        ewt_sh(t,
               GIT_ENV
               "cd theirs && GIT_CEILING_DIRECTORIES=%s git apply --whitespace=nowarn ../ours.diff",
               t->dir);
        assert_tree(t, "theirs", new);

        args.text = applied->diff;
        args.reverse = 1;
        if (round % 2)
            ewt_ok(t, ew_patch(t->world, &args, NULL));
        else
            ewt_ok(t, FS_APPLY(t, .changes = applied->undo));
        assert_tree(t, "patched", old);
        args.reverse = 0;
        ewt_ok(t, ew_patch(t->world, &args, NULL));
        old = new;
    }
}

static void a_diff_of_widely_different_files_is_still_right(void **state)
{
    ewt *t = *state;
    uint64_t seed = random_seed();
    char *texts[2];
    for (size_t i = 0; i < 2; i++) {
        char *end = texts[i] = ewt_alloc(t, 40000);
        for (int line = 0; line < 4000; line++)
            end += sprintf(end, "%zu\n", random_below(&seed, 300));
    }
    ewt_put(t, "f", texts[0]);
    const ew_applied *shown = APPLIED(
        t, FS_APPLY(t, .changes = CHANGES(CHANGE(WRITE, "f", .text = texts[1])), .dry_run = 1));
    assert_in_range(shown->files[0]->added_lines, 3000, 3900);
    ewt_put(t, "diff", shown->diff);
    ewt_sh(t, GIT_ENV "git init -q && git apply diff");
    assert_string_equal(ewt_get(t, "f", NULL), texts[1]);
}

EWT_MAIN(EWT_TEST(patches_pass_both_ways_between_git_and_here),
         EWT_TEST(a_diff_of_widely_different_files_is_still_right))
