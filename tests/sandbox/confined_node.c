/* examples/confined_node.c with a real node. meson gives its path in CONFINED_NODE, and in CARRIER
 * the words of a carrier, if it is to use one. */
#include "harness.h"

/* For programs that speak on the channel themselves. */
#define RAW                                                                                        \
    "const write = (bytes) => { for (let at = 0; at < bytes.length;) try {"                        \
    "  at += require('fs').writeSync(7, bytes, at);"                                               \
    "} catch (error) { if (error.code != 'EAGAIN') throw error; } };"                              \
    "const header = (n) => { const b = Buffer.alloc(4); b.writeUInt32BE(n); return b; };"          \
    "const frame = (text) => write(Buffer.concat([header(text.length), Buffer.from(text)]));"      \
    "const linger = () => setTimeout(() => console.log('outlived'), 20000);"

static const ew_run_result *run_node(ewt *t, const char *source)
{
    ewt_put(t, "program.js", source);
    const ew_run_args *args =
        EW_ARGS(ew_run_args, .cwd = t->dir,
                .command = "ASAN_OPTIONS=quarantine_size_mb=8 exec \"$CONFINED_NODE\" program.js "
                           "${CARRIER:+\"$CARRIER\" serve}");
    const ew_run_result *result = ew_op_run(ewt_ok(t, ew_run(t->world, args, NULL)));
    assert_in_range(result->status->peak_rss_bytes, 1, 200 << 20);
    return result;
}

static void assert_prints(ewt *t, const char *source, const char *output)
{
    const ew_run_result *result = run_node(t, source);
    assert_string_equal(result->err->data, "");
    assert_string_equal(result->out->data, output);
    assert_int_equal(result->status->exit_code, 0);
}

static void assert_ended(ewt *t, const char *source, const char *error)
{
    const ew_run_result *result = run_node(t, source);
    ewt_assert_contains(result->err->data, error);
    assert_string_equal(result->out->data, "");
    assert_int_equal(result->status->exit_code, 125);
}

static void the_program_calls_the_hosts_functions(void **state)
{
    assert_prints(*state,
                  "const every = String.fromCharCode(...Array(256).keys());"
                  "const [sum, text] = await Promise.all([host.add(2, 3), host.echo(every)]);"
                  "console.log(sum, text === every);"
                  "await host.add('two').catch((error) => console.log(error.message));",
                  "5 true\nadd takes two numbers\n");
}

static void the_program_is_read_only_offline_and_without_an_environment(void **state)
{
    ewt *t = *state;
    assert_prints(
        t,
        "console.log(Object.keys(process.env).sort().join());"
        "try { require('fs').writeFileSync('made', '') } catch (e) { console.log(e.code) }"
        "require('net').createServer().on('error', (e) => console.log(e.code))"
        "  .listen(0, '127.0.0.1').unref();",
        "EXECWORLD_CONTROL_FD,TMPDIR\nEACCES\nEACCES\n");
    assert_false(ewt_exists(t, "made"));
}

static void its_output_and_exit_code_are_its_own(void **state)
{
    const ew_run_result *result =
        run_node(*state, "const block = Buffer.alloc(1 << 20, 'x');"
                         "console.error('{\"id\":1,\"call\":\"undeclared\",\"args\":[]}');"
                         "for (let i = 0; i < 300; i++) await new Promise((done) => "
                         "process.stdout.write(block, done));"
                         "process.exitCode = await host.add(3, 4);");
    assert_string_equal(result->err->data, "{\"id\":1,\"call\":\"undeclared\",\"args\":[]}\n");
    assert_int_equal(result->status->exit_code, 7);
}

static void an_oversized_frame_ends_the_run(void **state)
{
    assert_ended(*state,
                 RAW "write(header(2 ** 32 - 1)); const block = Buffer.alloc(65536);"
                     "for (let i = 0; i < 65535; i++) write(block);",
                 "announced 4294967295 bytes");
}

static void a_cut_frame_ends_the_run(void **state)
{
    assert_ended(*state, RAW "write(header(10)); write(Buffer.from('abc'));",
                 "ended after 3 of a frame's 10 bytes");
}

static void bad_json_ends_the_run(void **state)
{
    assert_ended(*state, RAW "frame('{\"id\":'); linger();", "not valid JSON");
    assert_ended(*state, RAW "frame('['.repeat(100000)); linger();", "not valid JSON");
    assert_ended(*state, RAW "frame('{\"id\":1,\"call\":\"add\",\"args\":7}'); linger();",
                 "not a call");
}

static void an_undeclared_function_ends_the_run(void **state)
{
    assert_ended(*state,
                 RAW "frame(JSON.stringify({id: 1, call: 'add\\0', args: [1, 2]})); linger();",
                 "not declared");
}

static void a_flood_of_calls_ends_the_run(void **state)
{
    assert_prints(*state, "for (let i = 0; i < 1000; i++) await host.add(i, 1);", "");
    assert_ended(*state, "for (let i = 0; i < 1001; i++) await host.add(i, 1);", "too many calls");
    assert_ended(*state,
                 RAW
                 "const call = JSON.stringify({id: 1, call: 'echo', args: ['x'.repeat(200000)]});"
                 "for (let i = 0; i < 10000; i++) frame(call);",
                 "does not read its replies");
}

EWT_MAIN(EWT_TEST(the_program_calls_the_hosts_functions),
         EWT_TEST(the_program_is_read_only_offline_and_without_an_environment),
         EWT_TEST(its_output_and_exit_code_are_its_own), EWT_TEST(an_oversized_frame_ends_the_run),
         EWT_TEST(a_cut_frame_ends_the_run), EWT_TEST(bad_json_ends_the_run),
         EWT_TEST(an_undeclared_function_ends_the_run), EWT_TEST(a_flood_of_calls_ends_the_run))
