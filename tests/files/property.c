/* Random files, read and edited, against the model. */
#include "calls.h"
#include "model.h"
#include "random.h"

#include "fs/state.h"
#include "fs/text.h"
#include "util/utf8.h"

#include <inttypes.h>

/* The first seven are in Latin-1. */
static const char *const atoms[] = {
    "a",       "b", "ab ", "\n", "\r\n", "\r", "\xc3\xbc", "\xe6\x97\xa5", "\xf0\x9f\x98\x80",
    "\xcc\x81"};

static const struct {
    const char *stored_as;
    const char *bom;
    const char *named;
    size_t atoms;
} forms[] = {{"UTF-8", "", NULL, 10},
             {"UTF-8", "\xef\xbb\xbf", NULL, 10},
             {"UTF-16LE", "\xff\xfe", NULL, 10},
             {"UTF-16BE", "\xfe\xff", NULL, 10},
             {"ISO-8859-1", "", "ISO-8859-1", 7},
             {"ISO-8859-1", "", NULL, 7},
             {"GB18030", "", "GB18030", 10}};

static void add_atoms(char *text, size_t count, size_t kinds, uint64_t *seed)
{
    for (text = strchr(text, '\0'); count; count--)
        text = stpcpy(text, atoms[random_below(seed, kinds)]);
}

/* In a large case, the interesting part lies across the end of the first piece that is read. */
static const char *check_one(ewt *t, uint64_t *seed, bool large, char *text, size_t *edited)
{
    size_t form = random_below(seed, sizeof forms / sizeof *forms);
    size_t width = strstr(forms[form].stored_as, "16") ? 2 : 1;
    size_t padding = large ? EWI_FS_PIECE / width - random_below(seed, 40) : 0;
    char old_text[32] = "";
    char new_text[32] = "";
    add_atoms(old_text, 1 + random_below(seed, 4), forms[form].atoms, seed);
    add_atoms(new_text, random_below(seed, 5), forms[form].atoms, seed);
    memset(text, '.', padding);
    text[padding] = '\0';
    add_atoms(text, random_below(seed, 40), forms[form].atoms, seed);
    stpcpy(strchr(text, '\0'), random_below(seed, 4) ? old_text : "");
    add_atoms(text, random_below(seed, 40), forms[form].atoms, seed);

    size_t length = strlen(text);
    char *body = model_convert(forms[form].stored_as, "UTF-8", text, &length);
    assert_non_null(body);
    memcpy(stpcpy(text, forms[form].bom), body, length);
    free(body);
    model_case c = {.stored = text,
                    .length = strlen(forms[form].bom) + length,
                    .encoding = forms[form].named,
                    .chunk = large ? 4000 + random_below(seed, 200000) : 1 + random_below(seed, 40),
                    .page = (large ? 8 : 1) + random_below(seed, 8),
                    .old_text = old_text,
                    .new_text = new_text,
                    .all = random_below(seed, 2)};
    return model_check(t->world, ewt_path(t, "f"), &c, edited);
}

static void an_edit_changes_only_its_match_and_all_reads_agree(void **state)
{
    ewt *t = *state;
    const size_t rounds = 800;
    uint64_t seed = random_seed();
    char *text = ewt_alloc(t, (size_t)2 * EWI_FS_PIECE);
    size_t edited = 0;
    for (size_t round = 0; round < rounds; round++) {
        const char *fault = check_one(t, &seed, round % 10 == 0, text, &edited);
        if (fault)
            fail_msg("EW_TEST_SEED=%" PRIu64 ", round %zu: %s", random_seed(), round, fault);
    }
    assert_in_range(edited, rounds / 3, rounds - 1);
}

/* Here most places almost match, which is where the search changes its method. */
static void an_edit_among_equal_lines_agrees_with_the_model(void **state)
{
    ewt *t = *state;
    static const char *const lines[] = {"a\r\n", "a\n", "\r\n", "a\r\r\n", "b\r\n"};
    static const char *const ends[] = {"", "b", "a\r", "\r", "\nb", "b\r\n"};
    uint64_t seed = random_seed();
    size_t edited = 0;
    for (size_t round = 0; round < 300; round++) {
        char text[2000];
        char old_text[100];
        char *end = text;
        for (size_t i = 0; i < 400; i++)
            end = stpcpy(end, lines[random_below(&seed, 25) ? 0 : random_below(&seed, 5)]);
        char *old_end = stpcpy(old_text, random_below(&seed, 3) ? "" : "\n");
        for (size_t i = 5 + random_below(&seed, 20); i; i--)
            old_end = stpcpy(old_end, lines[random_below(&seed, 6) > 0]);
        stpcpy(old_end, ends[random_below(&seed, 6)]);
        model_case c = {.stored = text,
                        .length = (size_t)(end - text),
                        .chunk = 4096,
                        .page = 500,
                        .old_text = old_text,
                        .new_text = "x\n",
                        .all = round % 2};
        const char *fault = model_check(t->world, ewt_path(t, "f"), &c, &edited);
        if (fault)
            fail_msg("EW_TEST_SEED=%" PRIu64 ", round %zu: %s", random_seed(), round, fault);
    }
    assert_in_range(edited, 50, 299);
}

/* ASCII, with another character in `share` of ten places. */
static void fill_with_characters(char *text, size_t length, size_t share, uint64_t *seed)
{
    static const uint32_t characters[] = {0x80,   0x7ff,  0x800,   0xfff,   0x1000,   0xd7ff,
                                          0xe000, 0xffff, 0x10000, 0x40000, 0x100000, 0x10ffff};
    memset(text, 'a', length);
    for (size_t at = 0; share && at + 4 <= length;) {
        size_t pick = random_below(seed, 10 * (sizeof characters / sizeof *characters));
        at += pick % 10 < share ? ewi_utf8_encode(characters[pick / 10], text + at) : 1;
    }
}

static void the_vector_check_of_utf8_agrees_with_the_plain_one(void **state)
{
    (void)state;
    static const unsigned char edges[] = {0x00, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0,
                                          0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1,
                                          0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5};
    uint64_t seed = random_seed();
    for (size_t round = 0; round < 100000; round++) {
        char text[400];
        size_t length = 4 + random_below(&seed, sizeof text - 3);
        fill_with_characters(text, length, round % 3 ? 1 + round % 5 : 0, &seed);
        for (size_t at = random_below(&seed, length - 3), left = round / 15 % 5; left; left--)
            text[at++] = (char)edges[random_below(&seed, sizeof edges)];
        size_t good = 0;
        for (int taken; (taken = ewi_utf8_decode(text + good, length - good, NULL)) > 0;)
            good += (size_t)taken;
        assert_int_equal(ewi_utf8_valid(text, length), good);
        assert_int_equal(ewi_text_valid(text, length, true), good);
        assert_int_equal(ewi_text_valid(text, length, false), strnlen(text, good));
    }
}

EWT_MAIN(EWT_TEST(an_edit_changes_only_its_match_and_all_reads_agree),
         EWT_TEST(an_edit_among_equal_lines_agrees_with_the_model),
         EWT_TEST(the_vector_check_of_utf8_agrees_with_the_plain_one))
