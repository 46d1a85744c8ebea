/* Timed mode. Only lower bounds are asserted, which no load can break. */
#include "providers/delayed/delayed.h"
#include "support.h"

#include <uv.h>

static uint64_t scheduled(const ew_delayed_args *settings, uint64_t id, ew_hold point)
{
    ewi_delayed world = {.settings = *settings};
    return ewi_relay_delay(&(ewi_relay){.world = &world, .id = id}, point);
}

static void one_seed_gives_one_schedule(void **state)
{
    (void)state;
    static const uint64_t promised[][2] = {{871, 131}, {987, 800}, {359, 884}};
    const ew_delayed_args *one = EW_ARGS(ew_delayed_args, .jitter_ms = 999, .seed = 1);
    const ew_delayed_args *two = EW_ARGS(ew_delayed_args, .jitter_ms = 999, .seed = 2);
    for (uint64_t i = 0; i < sizeof promised / sizeof promised[0]; i++) {
        assert_int_equal(scheduled(one, i + 1, EW_HOLD_BEFORE), promised[i][0]);
        assert_int_equal(scheduled(one, i + 1, EW_HOLD_AFTER), promised[i][1]);
        assert_int_not_equal(scheduled(two, i + 1, EW_HOLD_BEFORE), promised[i][0]);
    }
}

static void jitter_adds_anything_from_nothing_to_its_bound(void **state)
{
    (void)state;
    const ew_delayed_args *settings = EW_ARGS(ew_delayed_args, .after_ms = 10, .jitter_ms = 3);
    uint64_t seen = 0;
    for (uint64_t id = 1; id <= 200; id++)
        seen |= UINT64_C(1) << scheduled(settings, id, EW_HOLD_AFTER);
    assert_int_equal(seen, 0xf << 10);
}

static void each_op_takes_at_least_its_two_waits(void **state)
{
    ewt *t = *state;
    const ew_delayed_args *settings =
        EW_ARGS(ew_delayed_args, .before_ms = 10, .after_ms = 15, .jitter_ms = 20, .seed = 7);
    ew_world *world = ewt_open_delayed(t, settings);
    for (uint64_t id = 1; id <= 3; id++) {
        uint64_t start = uv_hrtime();
        ewt_ok(t, start_write(t, world, "a"));
        assert_in_range((uv_hrtime() - start) / 1000000,
                        scheduled(settings, id, EW_HOLD_BEFORE) +
                            scheduled(settings, id, EW_HOLD_AFTER),
                        UINT32_MAX);
    }
}

static void a_cancel_cuts_a_long_wait_short(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, EW_ARGS(ew_delayed_args, .before_ms = UINT32_MAX));
    ew_op *write = start_write(t, world, "a");
    assert_int_equal(held(t, world, NULL, 0)->count, 0);
    ew_op_cancel(write);
    assert_outcome(t, write, EW_CANCELLED, EW_EFFECT_NONE);
    assert_false(ewt_exists(t, "a"));
}

EWT_GROUP(timed, EWT_TEST(one_seed_gives_one_schedule),
          EWT_TEST(jitter_adds_anything_from_nothing_to_its_bound),
          EWT_TEST(each_op_takes_at_least_its_two_waits),
          EWT_TEST(a_cancel_cuts_a_long_wait_short));
