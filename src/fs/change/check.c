/* Which fields go with which action. */
#include "fs/change/set.h"
#include "fs/codec.h"
#include "fs/file.h"
#include "util/length.h"

enum {
    TO = 1 << 0,
    CONTENT = 1 << 1,
    ENCODING = 1 << 2,
    REPLACEMENTS = 1 << 3,
    HUNKS = 1 << 4,
    RANGES = 1 << 5,
    MODE = 1 << 6,
    RECURSIVE = 1 << 7,
    PRUNE = 1 << 8,
    OVERWRITE = 1 << 9,
    OPTIONAL = 1 << 10,
    EDITS = REPLACEMENTS | HUNKS | RANGES,
    WRITES = CONTENT | ENCODING | MODE
};

static const char *const field_names[] = {
    "`to`",      "`text` or `data`",       "`encoding`",  "`replacements`", "`hunks`",
    "`ranges`",  "`mode` or `executable`", "`recursive`", "`prune`",        "`overwrite`",
    "`optional`"};

static const struct {
    const char *name;
    unsigned fields;
} actions[] = {
    [EW_ACTION_EDIT] = {"edit", EDITS | ENCODING | MODE},
    [EW_ACTION_CREATE] = {"create", WRITES | OPTIONAL},
    [EW_ACTION_REPLACE] = {"replace", WRITES},
    [EW_ACTION_WRITE] = {"write", WRITES},
    [EW_ACTION_REMOVE] = {"remove", HUNKS | ENCODING | RECURSIVE | PRUNE | OPTIONAL},
    [EW_ACTION_RENAME] = {"rename", TO | MODE | PRUNE | OVERWRITE | OPTIONAL},
    [EW_ACTION_COPY] = {"copy", TO | MODE | OVERWRITE | OPTIONAL},
    [EW_ACTION_CHMOD] = {"chmod", MODE},
    [EW_ACTION_MKDIR] = {"mkdir", MODE},
    [EW_ACTION_SYMLINK] = {"symlink", TO},
    [EW_ACTION_CHECK] = {"check", 0},
};

static unsigned fields_of(const ew_file_change *c)
{
    const bool given[] = {c->to,
                          c->text || c->length,
                          c->encoding,
                          ewi_list_length(c->replacements),
                          ewi_list_length(c->hunks),
                          ewi_list_length(c->ranges),
                          c->mode || c->executable,
                          c->recursive,
                          c->prune,
                          c->overwrite,
                          c->optional};
    unsigned fields = 0;
    for (size_t i = 0; i < sizeof given / sizeof *given; i++)
        fields |= (unsigned)given[i] << i;
    return fields;
}

static const char *find_fault(const ew_file_change *c, unsigned fields)
{
    if (c->action == EW_ACTION_EDIT && __builtin_popcount(fields & EDITS) != 1)
        return "needs exactly one of `replacements`, `hunks` and `ranges`";
    if (actions[c->action].fields & TO && (!c->to || !c->to[0]))
        return "needs `to`";
    if (c->action == EW_ACTION_CHECK && !c->if_version)
        return "needs `if_version`";
    if (c->text && c->length)
        return "takes `text` or `data`, not both";
    if (c->encoding && (c->length || c->binary))
        return "takes an `encoding` only for text";
    if (c->mode && c->executable)
        return "takes `mode` or `executable`, not both";
    /* Forgetting the content must not empty the file. */
    if ((c->action == EW_ACTION_REPLACE || c->action == EW_ACTION_WRITE) && !c->text && !c->data)
        return "needs `text` or `data`";
    return c->binary && !(fields & HUNKS) ? "takes `binary` only with `hunks`" : NULL;
}

ew_code ewi_change_check(ew_op *op, const ew_file_change *change, size_t number)
{
    unsigned fields = fields_of(change);
    unsigned extra = fields & ~actions[change->action].fields;
    const char *fault = extra ? field_names[__builtin_ctz(extra)] : find_fault(change, fields);
    if (fault)
        return ew_op_set_error(op, EW_INVALID, 0, "change %zu, to %s: %s %s%s", number,
                               change->path, actions[change->action].name,
                               extra ? "has no use for " : "", fault);
    if (change->text && ewi_codec_require_utf8(op, change->path, "text", change->text))
        return EW_NOT_TEXT;
    return ewi_file_check_mode(op, change->mode);
}
