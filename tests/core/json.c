#include "catalog/json/decode.h"
#include "catalog/json/encode.h"
#include "catalog/methods.h"
#include "support.h"

#include <string.h>

static void printed_json_is_valid_and_loses_no_byte(void **state)
{
    rig *r = *state;
    ew_op *op = ew_fs_stat(r->world, EW_ARGS(ew_path_args, .path = "gr\xfcn\n\xc3\xa9%"), NULL);
    json_t *json = json_loads(ew_op_json(op), 0, NULL);
    assert_string_equal(json_string_value(json_object_get(json, "path")),
                        "gr\xEF\xBF\xBDn\n\xc3\xa9%");
    assert_string_equal(json_string_value(json_object_get(json, "path_bytes")),
                        "gr%FCn%0A%C3%A9%25");
    assert_string_equal(json_string_value(json_object_get(json, "type")), "absent");
    assert_null(strchr(ew_op_json(op), '\n'));
    json_decref(json);
    ew_op_release(op);
}

typedef struct decoding {
    json_t *json;
    ewi_source source;
    ew_spawn_args args;
} decoding;

static void decode(void *self, ew_op *op)
{
    decoding *job = self;
    ewi_json_decode(op, &ewi_spawn_args_type, job->json, &job->args, job->source);
    json_decref(job->json);
    ew_op_settle(op);
}

static void arguments_cross_the_wire_unchanged(void **state)
{
    char bytes[256] = {0};
    for (size_t i = 0; i < 255; i++)
        bytes[i] = (char)(i + 1);
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = (const char *[]){bytes, "", NULL},
                                        .grace_ms = EW_NONE, .timeout_ms = UINT64_MAX,
                                        .policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY));
    ewi_json sent = {.form = EWI_JSON_WIRE};
    ewi_json_struct(&sent, NULL, &ewi_spawn_args_type, args, NULL);
    decoding job = {.json = json_loads(sent.text.data, 0, NULL)};
    ewi_buffer_free(&sent.text);
    ew_op *op = rig_call(*state, decode, &job, NULL);
    assert_int_equal(ew_op_wait(op), EW_OK);
    assert_string_equal(job.args.argv[0], bytes);
    assert_string_equal(job.args.argv[1], "");
    assert_null(job.args.argv[2]);
    assert_true(job.args.grace_ms == EW_NONE && job.args.timeout_ms == UINT64_MAX);
    assert_int_equal(job.args.policy->mode, EW_SANDBOX_READ_ONLY);
    ew_op_release(op);
}

static void malformed_or_unknown_wire_fields_are_refused(void **state)
{
    static const struct {
        const char *text;
        ewi_source source;
        ew_code code;
    } cases[] = {
        {"[]", EWI_SOURCE_SERVER, EW_PROTOCOL},
        {"{\"cwd\":\"a%00b\"}", EWI_SOURCE_SERVER, EW_PROTOCOL},
        {"{\"cwd\":\"a%4\"}", EWI_SOURCE_SERVER, EW_PROTOCOL},
        {"{\"argv\":[1]}", EWI_SOURCE_SERVER, EW_PROTOCOL},
        {"{\"rows\":4294967296}", EWI_SOURCE_SERVER, EW_PROTOCOL},
        {"{\"rows\":4294967295}", EWI_SOURCE_CLIENT, EW_OK},
        {"{\"policy\":{\"no_secrets\":true}}", EWI_SOURCE_CLIENT, EW_UNSUPPORTED},
        {"{\"policy\":{\"no_secrets\":false}}", EWI_SOURCE_CLIENT, EW_OK},
        {"{\"policy\":{\"mode\":\"sealed\"}}", EWI_SOURCE_CLIENT, EW_UNSUPPORTED},
        {"{\"policy\":{\"no_secrets\":true}}", EWI_SOURCE_SERVER, EW_OK},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        decoding job = {.json = json_loads(cases[i].text, 0, NULL), .source = cases[i].source};
        assert_int_equal(rig_finish(*state, rig_call(*state, decode, &job, NULL)), cases[i].code);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_THREADED(printed_json_is_valid_and_loses_no_byte),
        ON_THREADED(arguments_cross_the_wire_unchanged),
        ON_THREADED(malformed_or_unknown_wire_fields_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
