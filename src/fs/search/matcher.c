#include "fs/search/matcher.h"

#include <errno.h>
#include <string.h>

/* PCRE2's limit on steps is for each place that it starts from. So a call gets either many places
 * and few steps, or one place and all of them. */
enum {
    MOST_STEPS = 10 * 1000 * 1000,
    FEW_STEPS = 2048,
    WORK_PER_CALL = 1 << 22, /* places, times the bytes that each could go through */
    LEAST_PLACES = 64,
    MOST_MEMORY = 64 << 20
};

bool ewi_matcher_open(ewi_matcher *matcher, const ewi_regex *regex, const ew_op *op,
                      const atomic_bool *over)
{
    *matcher = (ewi_matcher){.regex = regex,
                             .op = op,
                             .over = over,
                             .data = pcre2_match_data_create(1, NULL),
                             .context = pcre2_match_context_create(NULL)};
    if (!matcher->data || !matcher->context)
        return false;
    pcre2_set_heap_limit(matcher->context, MOST_MEMORY / 1024);
    return true;
}

void ewi_matcher_close(ewi_matcher *matcher)
{
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
}

static int call(ewi_matcher *matcher, const ewi_match_text *text, size_t from, size_t before,
                uint32_t steps)
{
    uint32_t options = PCRE2_NO_UTF_CHECK | (text->goes_on ? PCRE2_NOTEOL : 0);
    pcre2_set_match_limit(matcher->context, steps);
    pcre2_set_offset_limit(matcher->context, before > text->length ? PCRE2_UNSET : before - 1);
    for (;;) {
        int result = (matcher->regex->has_jit ? pcre2_jit_match : pcre2_match)(
            matcher->regex->code, (PCRE2_SPTR)text->data, text->length, from, options,
            matcher->data, matcher->context);
        if (result != PCRE2_ERROR_JIT_STACKLIMIT || matcher->stack)
            return result;
        if (!(matcher->stack = pcre2_jit_stack_create(MOST_MEMORY / 64, MOST_MEMORY, NULL)))
            return PCRE2_ERROR_NOMEMORY;
        pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    }
}

/* The first place where a match could start, `count` bytes or more after `from`. */
static size_t advance(const ewi_matcher *matcher, const ewi_match_text *text, size_t from,
                      size_t count)
{
    size_t at = from + count;
    if (at >= text->starts_before)
        return text->starts_before;
    if (matcher->regex->starts_lines && !matcher->regex->names_cr) {
        const char *newline = memchr(text->data + at - 1, '\n', text->starts_before - at);
        return newline ? (size_t)(newline + 1 - text->data) : text->starts_before;
    }
    while (at < text->length && (text->data[at] & 0xC0) == 0x80)
        at++;
    return at;
}

int ewi_matcher_find(ewi_matcher *matcher, const ewi_match_text *text, size_t from, size_t range[2])
{
    size_t places = WORK_PER_CALL / FEW_STEPS;
    if (text->length > FEW_STEPS)
        places = LEAST_PLACES + WORK_PER_CALL / text->length;
    for (size_t slowly_until = 0; from < text->starts_before;) {
        bool slowly = from < slowly_until;
        size_t before = advance(matcher, text, from, slowly ? 1 : places);
        int result = call(matcher, text, from, before, slowly ? MOST_STEPS : FEW_STEPS);
        if (result >= 0) {
            const size_t *found = pcre2_get_ovector_pointer(matcher->data);
            range[1] = found[1];
            range[0] = found[0] < found[1] ? found[0] : found[1];
            return 0;
        }
        if (result == PCRE2_ERROR_MATCHLIMIT && !slowly)
            slowly_until = before;
        else if (result == PCRE2_ERROR_NOMATCH)
            from = before;
        else
            return result == PCRE2_ERROR_NOMEMORY ? ENOMEM : E2BIG;
        if ((slowly || from < text->starts_before) && ewi_matcher_should_stop(matcher))
            return ECANCELED;
    }
    return ENOENT;
}
