/* Runs the real program from shell lines. In a line, `ew` is execworld with the world options of
 * this run ($WORLD_OPTIONS), and $EXECWORLD is the bare program. The cwd is the scratch directory.
 */
#ifndef TESTS_CLI_SUPPORT_H
#define TESTS_CLI_SUPPORT_H

#include "harness.h"

#include <jansson.h>

typedef struct outcome {
    int status; /* of the line's last command */
    const char *out;
    const char *err;
} outcome;

outcome shell(ewt *t, const char *line);

/* Starts a line, with all three of its streams for the taking. */
ew_process *start(ewt *t, const char *line);

/* The line ends with that status, prints exactly `out`, and says nothing on stderr. */
#define expect(t, line, status, out) expect_at(t, line, status, out, EWT_HERE)
void expect_at(ewt *t, const char *line, int status, const char *out, const char *file, int at);

/* The line ends with that status, prints nothing, and gives one line on stderr that has `part`. */
#define expect_error(t, line, status, part) expect_error_at(t, line, status, part, EWT_HERE)
void expect_error_at(ewt *t, const char *line, int status, const char *part, const char *file,
                     int at);

/* The line ends with that status, and prints one valid object on one line and nothing else. */
json_t *expect_json(ewt *t, const char *line, int status);
void expect_json_error(ewt *t, const char *line, int status, const char *code);

/* The object has all of the members of `wanted`, which is JSON with ' for ". */
void assert_members(ewt *t, const json_t *object, const char *wanted);

const char *text_of(const json_t *object, const char *key);

/* For a file that holds a pid. */
bool is_gone(ewt *t, const char *name);

#endif
