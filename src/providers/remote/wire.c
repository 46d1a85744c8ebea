#include "providers/remote/wire.h"

#include "catalog/methods.h"
#include "core/op.h"

#include <string.h>

const ew_type ewi_hello_type =
    EW_TYPE(ewi_hello, EW_FIELD(ewi_hello, version, .kind = EW_FIELD_U32),
            EW_FIELD(ewi_hello, lease_ms, .kind = EW_FIELD_U64),
            EW_FIELD(ewi_hello, max_message_bytes, .kind = EW_FIELD_U64),
            EW_FIELD(ewi_hello, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ewi_hello, policy, .kind = EW_FIELD_STRUCT, .type = &ewi_policy_type),
            EW_FIELD(ewi_hello, env_drop, .kind = EW_FIELD_STRINGS),
            EW_FIELD(ewi_hello, env_keep, .kind = EW_FIELD_STRINGS),
            EW_FIELD(ewi_hello, proxy, .kind = EW_FIELD_STRING),
            EW_FIELD(ewi_hello, spill_bytes, .kind = EW_FIELD_U64),
            EW_FIELD(ewi_hello, default_policy, .kind = EW_FIELD_STRUCT, .type = &ewi_policy_type,
                     .since = 2),
            EW_FIELD(ewi_hello, resume_ms, .kind = EW_FIELD_U64, .since = 2));

const ew_type ewi_welcome_type =
    EW_TYPE(ewi_welcome, EW_FIELD(ewi_welcome, max_message_bytes, .kind = EW_FIELD_U64),
            EW_FIELD(ewi_welcome, info, .kind = EW_FIELD_STRUCT, .type = &ewi_info_type),
            EW_FIELD(ewi_welcome, methods, .kind = EW_FIELD_STRINGS),
            EW_FIELD(ewi_welcome, resume_ms, .kind = EW_FIELD_U64),
            EW_FIELD(ewi_welcome, name, .kind = EW_FIELD_STRING),
            EW_FIELD(ewi_welcome, secret, .kind = EW_FIELD_STRING),
            EW_FIELD(ewi_welcome, proof, .kind = EW_FIELD_STRING));

const ew_type ewi_attach_type =
    EW_TYPE(ewi_attach, EW_FIELD(ewi_attach, name, .kind = EW_FIELD_STRING),
            EW_FIELD(ewi_attach, secret, .kind = EW_FIELD_STRING),
            EW_FIELD(ewi_attach, attempt, .kind = EW_FIELD_U64),
            EW_FIELD(ewi_attach, received, .kind = EW_FIELD_U64),
            EW_FIELD(ewi_attach, ceiling, .kind = EW_FIELD_STRUCT, .type = &ewi_policy_type));

#define SLOT(slot, key)                                                                            \
    (&(const ew_field){.size = (uint32_t)sizeof(ew_field),                                         \
                       .kind = EW_FIELD_U64,                                                       \
                       .name = (key),                                                              \
                       .offset = (uint32_t)offsetof(ewi_handle_ids, ids[slot])})

static const ew_type handle_ids_type = EW_TYPE(
    ewi_handle_ids, SLOT(EW_SLOT_STDIN, "stdin"), SLOT(EW_SLOT_STDOUT, "stdout"),
    SLOT(EW_SLOT_STDERR, "stderr"), SLOT(EW_SLOT_CONTROL, "control"),
    SLOT(EW_SLOT_PROCESS, "process"), SLOT(EW_SLOT_STREAM, "stream"), SLOT(EW_SLOT_WATCH, "watch"));

const ew_type ewi_outcome_type = EW_TYPE(
    ewi_outcome,
    EW_FIELD(ewi_outcome, effect, .kind = EW_FIELD_ENUM,
             .names = EW_NAMES("none", "partial", "done", "unknown")),
    EW_FIELD(ewi_outcome, code, .kind = EW_FIELD_STRING),
    EW_FIELD(ewi_outcome, message, .kind = EW_FIELD_STRING),
    EW_FIELD(ewi_outcome, errno_name, .kind = EW_FIELD_STRING),
    EW_FIELD(ewi_outcome, handles, .kind = EW_FIELD_STRUCT, .type = &handle_ids_type),
    EW_FIELD(ewi_outcome, denial, .kind = EW_FIELD_STRUCT, .type = &ewi_denial_type, .since = 2));

bool ewi_is_token(const char *text)
{
    return text && strspn(text, "0123456789abcdef") == EWI_WIRE_TOKEN_LENGTH &&
           !text[EWI_WIRE_TOKEN_LENGTH];
}

bool ewi_token_matches(const char *token, const char *text)
{
    if (!ewi_is_token(text))
        return false;
    volatile unsigned differences = 0;
    for (size_t i = 0; i < EWI_WIRE_TOKEN_LENGTH; i++)
        differences |= (unsigned)(token[i] ^ text[i]);
    return differences == 0;
}

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

ewi_outcome ewi_outcome_of(const ew_op *op)
{
    return (ewi_outcome){.size = sizeof(ewi_outcome),
                         .effect = ew_op_effect(op),
                         .code = ew_code_name(ew_op_code(op)),
                         .message = unless_empty(ew_op_message(op)),
                         .errno_name = unless_empty(ew_op_errno_name(op)),
                         .denial = ew_op_denial(op)};
}

ew_code ewi_wire_code(const char *name)
{
    ew_code code;
    return ewi_code_from_name(name, &code) ? code : EW_IO;
}

ew_code ewi_outcome_record(const ewi_outcome *outcome, ew_op *op)
{
    ew_code code = ewi_wire_code(outcome->code);
    ew_op_set_effect(op, (ew_effect)outcome->effect);
    if (code == EW_OK)
        return EW_OK;
    code = ew_op_set_error(op, code, 0, "%s", outcome->message ? outcome->message : outcome->code);
    ew_op_set_denial(op, outcome->denial);
    if (outcome->errno_name)
        ewi_op_set_errno_name(op, outcome->errno_name);
    return code;
}
