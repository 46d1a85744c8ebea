#include "fs/search/regex.h"

#include "fs/file.h"

#include <errno.h>
#include <stdlib.h>

enum {
    OPTIONS = PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C
};

/* Above this cost, needles lose to a table. */
static const double most_needle_cost = 0.02;

static pcre2_code *compile(const char *pattern, size_t length, uint32_t options, uint32_t newline,
                           int *error, size_t *offset)
{
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    *error = PCRE2_ERROR_HEAP_FAILED;
    if (!context)
        return NULL;
    pcre2_set_newline(context, newline);
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, length, OPTIONS | options, error, offset, context);
    pcre2_compile_context_free(context);
    return code;
}

static bool members(const char *atom, size_t length, bool caseless, ewi_byte_set *set)
{
    int error;
    size_t offset;
    pcre2_code *code =
        compile(atom, length, caseless ? PCRE2_CASELESS : 0, PCRE2_NEWLINE_LF, &error, &offset);
    pcre2_match_data *data = code ? pcre2_match_data_create(1, NULL) : NULL;
    bool known = data != NULL;
    for (unsigned char byte = 0; known && byte < 0x80; byte++) {
        int result = pcre2_match(code, &byte, 1, 0, PCRE2_ANCHORED, data, NULL);
        known = result >= 0 || result == PCRE2_ERROR_NOMATCH;
        if (result >= 0)
            ewi_set_add(set, byte);
    }
    pcre2_match_data_free(data);
    pcre2_code_free(code);
    return known;
}

static bool quote(const char *text, ewi_buffer *out)
{
    bool fits = ewi_buffer_reserve(out, 0);
    for (; fits && *text; text++) {
        fits = (!strchr("\\^$.[]|()?*+{}", *text) || ewi_buffer_append(out, "\\", 1)) &&
               ewi_buffer_append(out, text, 1);
    }
    return fits;
}

static bool names_cr(const char *pattern)
{
    for (const char *at = pattern; (at = strpbrk(at, "\\\r")); at += 2) {
        if (*at == '\r' || at[1] == 'r' || !strncmp(at, "\\x0d", 4) || !strncmp(at, "\\x0D", 4))
            return true;
        if (!at[1])
            break;
    }
    return false;
}

static ew_code refuse(ew_op *op, const char *pattern, size_t offset, const char *cause)
{
    return ew_op_set_error(op, EW_INVALID, 0, "bad pattern \"%.200s\" at offset %zu: %s", pattern,
                           offset, cause);
}

static ew_code compile_whole(ewi_regex *regex, ew_op *op, const char *pattern, bool caseless)
{
    int error;
    size_t offset;
    PCRE2_UCHAR cause[160];
    pcre2_code_free(regex->code);
    regex->code =
        compile(pattern, strlen(pattern), PCRE2_USE_OFFSET_LIMIT | (caseless ? PCRE2_CASELESS : 0),
                regex->names_cr ? PCRE2_NEWLINE_ANYCRLF : PCRE2_NEWLINE_LF, &error, &offset);
    if (regex->code)
        return EW_OK;
    if (error == PCRE2_ERROR_HEAP_FAILED)
        return ewi_fs_no_memory(op);
    pcre2_get_error_message(error, cause, sizeof cause);
    return refuse(op, pattern, offset, (const char *)cause);
}

static int choose_test(ewi_regex *regex, const ewi_node *nodes)
{
    double cost = 1;
    if (!(regex->finder = calloc(1, sizeof *regex->finder)))
        return ENOMEM;
    int error = ewi_outline_needles(nodes, regex->finder, &cost);
    if (error != ENOMEM && cost > most_needle_cost &&
        ewi_automaton_new(nodes, &regex->automaton) == ENOMEM)
        error = ENOMEM;
    if (error || regex->automaton) {
        free(regex->finder);
        regex->finder = NULL;
    }
    return error;
}

static ew_code outline(ewi_regex *regex, ew_op *op, const ew_search_args *args, const char *pattern)
{
    ewi_outline made = {.caseless = args->ignore_case,
                        .multiline = args->multiline,
                        .names_cr = regex->names_cr,
                        .members = members};
    int error = ewi_outline_parse(&made, pattern);
    if (!error)
        error = choose_test(regex, (const ewi_node *)(void *)made.nodes.data);
    ewi_buffer_free(&made.nodes);
    if (error == ENOMEM)
        return ewi_fs_no_memory(op);
    if (made.newline && !args->multiline)
        return refuse(op, pattern, (size_t)(made.newline - pattern),
                      "only a multi-line search (multiline, or -U) can match a newline");
    return EW_OK;
}

ew_code ewi_regex_compile(ewi_regex *regex, ew_op *op, const ew_search_args *args)
{
    ewi_buffer quoted = {0};
    ewi_buffer word = {0};
    *regex = (ewi_regex){0};
    ew_code code = args->literal && !quote(args->pattern, &quoted) ? ewi_fs_no_memory(op) : EW_OK;
    const char *pattern = quoted.data ? quoted.data : args->pattern;
    regex->names_cr = names_cr(pattern);
    /* First as it was given, so that an error's offset is the caller's own. */
    if (!code && !(code = compile_whole(regex, op, pattern, args->ignore_case)))
        code = outline(regex, op, args, pattern);
    if (!code && args->word) {
        code = ewi_buffer_printf(&word, "(?<!\\w)(?:%s\\E)(?!\\w)", pattern)
                   ? compile_whole(regex, op, word.data, args->ignore_case)
                   : ewi_fs_no_memory(op);
    }
    ewi_buffer_free(&quoted);
    ewi_buffer_free(&word);
    if (code)
        return code;
    uint32_t start = 0;
    pcre2_pattern_info(regex->code, PCRE2_INFO_FIRSTCODETYPE, &start);
    regex->starts_lines = start == 2;
    size_t jit_size = 0;
    pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    pcre2_pattern_info(regex->code, PCRE2_INFO_JITSIZE, &jit_size);
    regex->has_jit = jit_size > 0;
    return EW_OK;
}

void ewi_regex_free(ewi_regex *regex)
{
    pcre2_code_free(regex->code);
    free(regex->finder);
    free(regex->automaton);
}
