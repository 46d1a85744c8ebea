/* From the JSON params of a call by name to its method's arguments. */
#include "call/caller.h"
#include "catalog/json/decode.h"

#include <string.h>

enum {
    PARSE_BYTES = 256 << 20 /* about four million values */
};

static ew_code take_handle(ew_op *scratch, json_t *params, uint64_t *handle)
{
    json_t *number = json_object_get(params, "handle");
    if (number && !json_is_null(number) && json_integer_value(number) <= 0)
        return ew_op_set_error(scratch, EW_INVALID, 0,
                               "%s: the field `handle` is not the number of a handle",
                               ew_op_name(scratch));
    *handle = (uint64_t)json_integer_value(number);
    json_object_del(params, "handle");
    return EW_OK;
}

ew_code ewi_params_decode(ew_op *scratch, const ewi_method *method, const char *params, void *args,
                          uint64_t *handle)
{
    const char *name = method->type.name;
    const char *text = params ? params : "{}";
    size_t length = strlen(text);
    if (ewi_json_too_many_values(text, length, PARSE_BYTES))
        return ew_op_set_error(scratch, EW_TOO_LARGE, 0,
                               "%s: the params have over four million values", name);
    json_t *json;
    json_error_t error;
    ew_code code = ewi_json_load(text, length, JSON_ALLOW_NUL | JSON_DECODE_ANY, &json, &error);
    if (code == EW_INVALID)
        return ew_op_set_error(scratch, code, 0, "%s: the params are not valid JSON at byte %d: %s",
                               name, error.position, error.text);
    if (code != EW_OK)
        return ew_op_set_error(scratch, code, 0, "%s: out of memory", name);
    code = take_handle(scratch, json, handle);
    if (code == EW_OK)
        code = ewi_json_decode(scratch, method->type.args, json, args, EWI_SOURCE_CALLER);
    json_decref(json);
    return code;
}
