/* Random text, patterns and globs: search and find give what ripgrep gives. */
#include "matches.h"
#include "random.h"

#define PICK(seed, list) (list)[random_below(seed, sizeof(list) / sizeof *(list))]

static const char *const words[] = {"ask",
                                    "ASK",
                                    "a\xc5\xbf\xe2\x84\xaa",
                                    "tab",
                                    "ba",
                                    "b",
                                    "_",
                                    " ",
                                    " ",
                                    " ",
                                    "\t",
                                    "42",
                                    "7",
                                    "--x",
                                    ".",
                                    "\xc3\xa9t\xc3\xa9",
                                    "\xc3\x89T",
                                    "\xe6\x97\xa5"};
static const char *const atoms[] = {
    "a",     "b",      "ask",      "tab",          "k",     "S",     "_",   " ",   "4",
    "--x",   "\\.",    ".",        "\\w",          "\\d",   "\\s",   "\\S", "\\W", "[a-c]",
    "[^a ]", "[A-Z_]", "\xc3\xa9", "\xe6\x97\xa5", "\\x41", "\\p{L}"};
static const char *const counts[] = {"",  "",  "",    "",      "",   "+",
                                     "?", "*", "{2}", "{1,3}", "+?", "{3,}"};

static void write_text(ewt *t, const char *name, size_t lines, uint64_t *seed)
{
    FILE *file = fopen(ewt_put(t, name, ""), "we");
    for (; lines; lines--) {
        for (size_t count = random_below(seed, 9); count; count--)
            fputs(PICK(seed, words), file);
        fputs(lines > 1 || random_below(seed, 2) ? "\n" : "b", file);
    }
    fclose(file);
}

/* It starts with an atom that must match, as the two differ on loops that match nothing. */
static const char *sequence(ewt *t, size_t depth, uint64_t *seed)
{
    const char *text = PICK(seed, atoms);
    for (size_t more = random_below(seed, 4); more; more--) {
        const char *atom = PICK(seed, atoms);
        const char *count = PICK(seed, counts);
        if (depth && !random_below(seed, 4)) {
            atom = sequence(t, depth - 1, seed);
            atom = ewt_format(t, "(%s|%s)", atom, sequence(t, depth - 1, seed));
            /* An open count on a group could backtrack up to the limit. */
            count = strpbrk(count, "*+,") ? "{1,2}" : count;
        }
        text = ewt_format(t, "%s%s%s", text, atom, count);
    }
    return text;
}

static ew_search_args random_search(ewt *t, uint64_t *seed)
{
    static const char *const starts[] = {"", "", "", "", "^", "\\b", "(?i)"};
    static const char *const ends[] = {"", "", "", "", "$", "\\b", "|ba_", "|\\d\\d\\d"};
    ew_search_args args = {.ignore_case = !random_below(seed, 3)};
    args.counts = !random_below(seed, 4);
    args.before = args.counts ? 0 : (uint32_t)random_below(seed, 3);
    args.after = args.counts ? 0 : (uint32_t)random_below(seed, 3);
    args.max_matches = 5 + (uint32_t)random_below(seed, 200);
    const char *start = PICK(seed, starts);
    const char *middle = sequence(t, 1, seed);
    args.pattern = ewt_format(t, "%s%s%s", start, middle, PICK(seed, ends));
    /* Under -w, ripgrep 13 gives wrong columns, and differs on words that start with a sign. */
    if (args.counts && !random_below(seed, 3)) {
        args.pattern = PICK(seed, ((const char *const[]){"ask", "b|ba", "\\d+", "\\w{3}"}));
        args.word = 1;
    }
    return args;
}

static void assert_same(const char *ours, const char *theirs, const char *command)
{
    size_t line = 0;
    for (size_t at = 0; ours[at] == theirs[at]; at++) {
        if (!ours[at])
            return;
        line = ours[at] == '\n' ? at + 1 : line;
    }
    fail_msg("EW_TEST_SEED=%" PRIu64 ", %s\nours: %.200s\ntheirs: %.200s", random_seed(), command,
             ours + line, theirs + line);
}

/* Returns whether anything matched. */
static bool compare(ewt *t, ew_search_args args)
{
    const char *command =
        ewt_format(t,
                   "rg --no-config --sort path --no-heading --no-context-separator %s %s %s -B %u "
                   "-A %u -- '%s' %s",
                   args.counts ? "-c" : "--column", args.ignore_case ? "-i" : "",
                   args.word ? "-w" : "", args.before, args.after, args.pattern, args.paths[0]);
    ewt_sh(t, "%s > out; [ $? -lt 2 ]", command);
    const char *theirs = ewt_get(t, "out", NULL);
    assert_same(ewt_searched(t, args), theirs, command);
    return *theirs;
}

static void random_patterns_match_the_lines_that_they_match_in_ripgrep(void **state)
{
    ewt *t = *state;
    const size_t rounds = 120;
    uint64_t seed = random_seed();
    size_t matched = 0;
    for (size_t i = 0; i < 24; i++)
        write_text(t, ewt_format(t, "top/%zu/%zu", i % 5, i), random_below(&seed, 150), &seed);
    for (size_t round = 0; round < rounds; round++) {
        ew_search_args args = random_search(t, &seed);
        args.paths = EWT_LIST("top");
        matched += compare(t, args);
    }
    assert_in_range(matched, rounds / 2, rounds - 1);
}

static void a_file_larger_than_the_window_gives_the_same_as_in_ripgrep(void **state)
{
    ewt *t = *state;
    uint64_t seed = random_seed();
    write_text(t, "top/f", 70000, &seed);
    const char *const *patterns = EWT_LIST("^$", "ask_", "^\\w{9}\\s", "(7|b)$");
    for (; *patterns; patterns++)
        assert_true(compare(t, (ew_search_args){.pattern = *patterns,
                                                .paths = EWT_LIST("top"),
                                                .before = 3,
                                                .after = 2,
                                                .max_bytes = 300000,
                                                .max_matches = UINT32_MAX}));
}

static void random_globs_choose_the_files_that_they_choose_in_ripgrep(void **state)
{
    ewt *t = *state;
    static const char *const parts[] = {"a", "b", "*", "**", "?", "{a,b}", "[!a]"};
    static const char *const lasts[] = {"*", "*.c", "*.{c,h}", "a*", "?.[ch]", "b", "a.c"};
    uint64_t seed = random_seed();
    ewt_sh(t,
           "mkdir -p t/a/a/b t/a/b t/b/a; for d in $(find t); do touch $d/a.c $d/b.h $d/ab; done");
    for (size_t round = 0; round < 40; round++) {
        const char *globs[3] = {NULL};
        for (size_t i = 0; i < 2; i++) {
            globs[i] = random_below(&seed, 3) ? "" : "!";
            for (size_t more = random_below(&seed, 3); more; more--)
                globs[i] = ewt_format(t, "%s%s/", globs[i], PICK(&seed, parts));
            globs[i] = ewt_format(t, "%s%s", globs[i], PICK(&seed, lasts));
        }
        const ew_find_args *args = EW_ARGS(ew_find_args, .cwd = ewt_path(t, "t"), .globs = globs);
        const ew_found *found = ew_op_found(ewt_ok(t, ew_fs_find(t->world, args, NULL)));
        const char *ours = "";
        for (size_t i = 0; i < found->count; i++)
            ours = ewt_format(t, "%s%s\n", ours, found->entries[i]->path);
        const char *command =
            ewt_format(t, "rg --no-config --files --sort path -g '%s' -g '%s'", globs[0], globs[1]);
        assert_same(ours, ewt_sh(t, "cd t; %s; [ $? != 127 ]", command), command);
    }
}

EWT_MAIN(EWT_TEST(random_patterns_match_the_lines_that_they_match_in_ripgrep),
         EWT_TEST(a_file_larger_than_the_window_gives_the_same_as_in_ripgrep),
         EWT_TEST(random_globs_choose_the_files_that_they_choose_in_ripgrep))
