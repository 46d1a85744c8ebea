/* The headers of one file's diff, and the choice of what to show as its lines. */
#include "fs/change/diff.h"

#include "fs/codec.h"
#include "fs/file.h"
#include "util/utf8.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void put(ewi_diff *diff, const char *text)
{
    ewi_diff_put(diff, text, strlen(text));
}

static bool needs_escape(unsigned char byte, bool utf8)
{
    return byte < ' ' || byte == '"' || byte == '\\' || byte == 0x7F || (byte > 0x7F && !utf8);
}

/* An absolute name goes without the prefix, which would make it a relative one. */
static void put_name(ewi_diff *diff, const char *prefix, const char *name)
{
    size_t length = strlen(name);
    bool utf8 = ewi_utf8_valid(name, length) == length;
    bool quoted = false;
    for (size_t i = 0; i < length; i++)
        quoted |= needs_escape((unsigned char)name[i], utf8);
    put(diff, quoted ? "\"" : "");
    put(diff, name[0] == '/' ? "" : prefix);
    for (; quoted && *name; name++) {
        char piece[8] = {*name};
        if (*name == '"' || *name == '\\')
            snprintf(piece, sizeof piece, "\\%c", *name);
        else if (needs_escape((unsigned char)*name, utf8))
            snprintf(piece, sizeof piece, "\\%03o", (unsigned char)*name);
        put(diff, piece);
    }
    put(diff, quoted ? "\"" : name);
}

static void put_side(ewi_diff *diff, const char *lead, const ewi_diff_side sides[2], size_t which)
{
    put(diff, lead);
    put_name(diff, which ? "b/" : "a/", sides[which].mode ? sides[which].name : "/dev/null");
}

static const char *git_mode(mode_t mode)
{
    return S_ISLNK(mode) ? "120000\n" : mode & S_IXUSR ? "100755\n" : "100644\n";
}

static void put_mode(ewi_diff *diff, const char *lead, mode_t mode)
{
    put(diff, lead);
    put(diff, git_mode(mode));
}

/* Returns false, and puts nothing, if there is no difference to show. */
static bool put_header(ewi_diff *diff, const ewi_diff_side s[2], bool same_content)
{
    bool renamed = strcmp(s[0].name, s[1].name) != 0;
    bool new_mode = strcmp(git_mode(s[0].mode), git_mode(s[1].mode)) != 0;
    if (s[0].mode && s[1].mode && same_content && !renamed && !new_mode)
        return false;
    put(diff, "diff --git ");
    put_name(diff, "a/", s[0].name);
    put(diff, " ");
    put_name(diff, "b/", s[1].name);
    put(diff, "\n");
    if (!s[0].mode || !s[1].mode) {
        put_mode(diff, s[0].mode ? "deleted file mode " : "new file mode ", s[0].mode | s[1].mode);
        /* Nothing else says that a removed file was empty. */
        if (same_content)
            put(diff, s[0].mode ? "index e69de29..0000000\n" : "index 0000000..e69de29\n");
    } else if (new_mode) {
        put_mode(diff, "old mode ", s[0].mode);
        put_mode(diff, "new mode ", s[1].mode);
    }
    for (size_t i = 0; renamed && i < 2; i++) {
        put(diff, i ? "rename to " : "rename from ");
        put_name(diff, "", s[i].name);
        put(diff, "\n");
    }
    return true;
}

/* Leaves `side` with what to show as its lines, or with no data. `decoded` may hold that. */
static ew_code find_lines(ew_op *op, ewi_diff_side *side, ewi_buffer *decoded)
{
    if (!side->data || !memchr(side->data, '\0', side->length))
        return EW_OK;
    ewi_codec codec;
    ew_code code = ewi_codec_open(&codec, op, NULL, side->data, side->length);
    ewi_conversion step = {side->data + codec.skip, side->length - codec.skip, NULL, 0};
    side->data = NULL;
    if (code || codec.kind == EWI_CODEC_UTF8)
        return code;
    if (!ewi_buffer_reserve(decoded, step.in_left / 2 * 3))
        return ewi_fs_no_memory(op);
    step.out = decoded->data;
    step.out_left = decoded->capacity;
    if (ewi_codec_decode(&codec, &step, true) == EWI_DECODED_ALL)
        side->data = decoded->data;
    side->length = (size_t)(step.out - decoded->data);
    return EW_OK;
}

static bool is_same(const ewi_diff_side s[2])
{
    return s[0].data && s[1].data && s[0].length == s[1].length &&
           memcmp(s[0].data, s[1].data, s[0].length) == 0;
}

static ew_code put_content(ewi_diff *diff, const ewi_diff_side s[2])
{
    /* Equal lines here are different bytes in the file. */
    if (!s[0].data || !s[1].data || is_same(s)) {
        diff->binary = true;
        put_side(diff, "Binary files ", s, 0);
        put_side(diff, " and ", s, 1);
        put(diff, " differ\n");
        return EW_OK;
    }
    for (size_t i = 0; i < 2; i++) {
        put_side(diff, i ? "+++ " : "--- ", s, i);
        put(diff, s[i].mode && strchr(s[i].name, ' ') ? "\t\n" : "\n");
    }
    return ewi_diff_hunks(diff, s);
}

static ew_code put_file(ewi_diff *diff, ewi_diff_side old, ewi_diff_side new, bool same_content,
                        bool raw)
{
    ewi_diff_side s[2] = {old, new};
    ewi_buffer decoded[2] = {{0}};
    for (size_t i = 0; i < 2; i++) {
        if (!s[i].mode)
            s[i] = (ewi_diff_side){.name = s[!i].name, .data = ""};
    }
    same_content = same_content || is_same(s);
    if (!put_header(diff, s, same_content) || same_content)
        return EW_OK;
    ew_code code = EW_OK;
    for (size_t i = 0; !code && !raw && i < 2; i++)
        code = find_lines(diff->op, s + i, decoded + i);
    if (!code)
        code = put_content(diff, s);
    ewi_buffer_free(decoded);
    ewi_buffer_free(decoded + 1);
    return code;
}

ew_code ewi_diff_add(ewi_diff *diff, const ewi_diff_side s[2], bool same_content, bool raw)
{
    const ewi_diff_side absent = {0};
    diff->lines[0] = diff->lines[1] = 0;
    diff->binary = false;
    /* A link that changes is one removed and one created. */
    bool apart =
        !same_content && s[0].mode && s[1].mode && (S_ISLNK(s[0].mode) || S_ISLNK(s[1].mode));
    ew_code code = put_file(diff, s[0], apart ? absent : s[1], same_content, raw);
    if (!code && apart)
        code = put_file(diff, absent, s[1], false, raw);
    return !code && diff->no_memory ? ewi_fs_no_memory(diff->op) : code;
}

const char *ewi_diff_take(ewi_diff *diff, size_t *length)
{
    if (diff->too_large)
        return NULL;
    const char *text = diff->text.data ? ew_op_adopt(diff->op, diff->text.data) : "";
    *length = text ? diff->text.length : 0;
    diff->text = (ewi_buffer){0};
    return text;
}
