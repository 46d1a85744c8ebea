/* Many ops behind a slow link, where nghttp2 limits its outbound queue as releases after 1.70 do.
 *
 * The limit is put on whichever nghttp2 is here, as its manual describes it: a setter, a default of
 * 5,000 frames, and a check after each batch of input.
 */
#include "rig.h"

#include <dlfcn.h>
#include <nghttp2/nghttp2.h>

enum {
    OPS = 6000
};

static size_t most_queued = 5000;

/* NOLINTNEXTLINE(readability-redundant-declaration) */
void nghttp2_option_set_max_outbound_queue_size(nghttp2_option *option, size_t val);
ssize_t __real_nghttp2_session_mem_recv(nghttp2_session *session, const uint8_t *data,
                                        size_t length);
ssize_t __wrap_nghttp2_session_mem_recv(nghttp2_session *session, const uint8_t *data,
                                        size_t length);

void nghttp2_option_set_max_outbound_queue_size(nghttp2_option *option, size_t val)
{
    void (*real)(nghttp2_option *, size_t);
    *(void **)&real = dlsym(RTLD_NEXT, __func__);
    if (real)
        real(option, val);
    most_queued = val;
}

static size_t longest_queue;

ssize_t __wrap_nghttp2_session_mem_recv(nghttp2_session *session, const uint8_t *data,
                                        size_t length)
{
    ssize_t result = __real_nghttp2_session_mem_recv(session, data, length);
    size_t queued = nghttp2_session_get_outbound_queue_size(session);
    longest_queue = queued > longest_queue ? queued : longest_queue;
    return queued > most_queued ? NGHTTP2_ERR_FLOODED : result;
}

static void thousands_of_ops_can_queue_behind_a_slow_link(void **state)
{
    ewt *t = *state;
    enum {
        LARGE = 16 << 20
    };
    rig *r = rig_open(t, NULL, EW_ARGS(ew_remote_args, .max_ops = 8192));
    const ew_watch_args *watched = EW_ARGS(ew_watch_args, .path = ewt_path(t, "sign"));
    ew_watch *watch = ewt_own(t, ew_op_take_watch(ewt_ok(t, ew_fs_watch(r->world, watched, NULL))));
    ew_op *sign = ewt_keep(t, ew_watch_next(watch, NULL));
    ewt_ok(t, ew_fs_stat(r->world, EW_ARGS(ew_path_args, .path = "."), NULL));

    relay_hold(r->wire, RELAY_UP, true);
    ewt_keep(t, ew_fs_write(r->world,
                            EW_ARGS(ew_write_args, .path = "a", .data = ewt_alloc(t, LARGE),
                                    .length = LARGE, .no_sync = 1),
                            NULL));
    ew_op **stats = ewt_alloc(t, OPS * sizeof *stats);
    for (size_t i = 0; i < OPS; i++)
        stats[i] = ewt_keep(t, ew_fs_stat(r->world, EW_ARGS(ew_path_args, .path = "."), NULL));
    /* Something must come in while they are queued. */
    ewt_put(t, "sign", "");
    ewt_wait(t, sign);
    relay_hold(r->wire, RELAY_UP, false);
    for (size_t i = 0; i < OPS; i++)
        assert_int_equal(ewt_wait(t, stats[i]), EW_OK);
    assert_true(longest_queue > 5000);
}

EWT_MAIN(EWT_TEST(thousands_of_ops_can_queue_behind_a_slow_link))
