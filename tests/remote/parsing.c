/* The JSON library's own allocations fail, which the replays in tests/faults do not reach. */
#include "harness.h"
#include "providers/remote/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define LONG_PATH "/a/path/that/is/long/enough/for/the/parser/to/grow/its/buffer/three/times"

static long allowance;

static void *fail_one(size_t size)
{
    if (allowance-- != 0)
        return malloc(size);
    errno = ENOMEM;
    return NULL;
}

static void a_head_is_parsed_exactly_or_is_no_memory(void **state)
{
    (void)state;
    static const char line[] = "{\"path\":\"" LONG_PATH "\",\"mode\":420}\n";
    for (long nth = 0;; nth++) {
        ewi_incoming message = {0};
        allowance = nth;
        json_set_alloc_funcs(fail_one, free);
        ewi_incoming_feed_all(&message, (const uint8_t *)line, strlen(line), 1 << 16);
        json_set_alloc_funcs(malloc, free);
        bool failed = allowance < 0;
        assert_int_equal(message.fault, failed ? EW_NO_MEMORY : EW_OK);
        if (failed)
            continue;
        assert_string_equal(json_string_value(json_object_get(message.head, "path")), LONG_PATH);
        ewi_incoming_free(&message);
        assert_true(nth > 3);
        return;
    }
}

EWT_GROUP(parsing, EWT_TEST(a_head_is_parsed_exactly_or_is_no_memory));
