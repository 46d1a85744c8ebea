/* The client's calls of remote.h, and the tables of their structs. */
#include "providers/remote/api.h"
#include "core/link_state.h"
#include "providers/methods.h"

#include <execworld/remote.h>

static const ew_type args_type = EW_TYPE(
    ew_remote_args,
    EWI_NUMBER(ew_remote_args, max_ops, "The most pending calls of each class, up to 8,192.",
               .default_value = 4096),
    EWI_STRING(ew_remote_args, host, "A destination for the user's ssh."),
    EWI_STRINGS(ew_remote_args, carrier,
                "In place of a host: a program whose stdin and stdout lead to execworld serve."),
    EWI_STRING(ew_remote_args, ssh_config, "A file for ssh -F."),
    EWI_STRINGS(ew_remote_args, ssh_options, "More arguments for ssh."),
    EWI_STRING(ew_remote_args, remote_command, "The path of execworld on the host."),
    EWI_STRING(ew_remote_args, cwd,
               "The world's directory on the far side. By default the server's."),
    EWI_STRUCT(ew_remote_args, policy, &ewi_policy_type,
               "The ceiling for everything in the world, within the server's own."),
    EWI_ENV_DROP(ew_remote_args), EWI_ENV_KEEP(ew_remote_args), EWI_PROXY(ew_remote_args),
    EWI_SPILL_SPACE(ew_remote_args),
    EWI_NUMBER(ew_remote_args, connect_ms, "The time until the server must have answered.",
               .default_value = 30000),
    EWI_NUMBER(ew_remote_args, lease_ms, "The silence after which either end gives up.",
               .default_value = 30000),
    EWI_NUMBER(ew_remote_args, max_message_bytes, "The largest arguments or result of one call.",
               .default_value = 128 << 20),
    EWI_NUMBER(ew_remote_args, window_bytes, "How far each stream reads ahead.",
               .default_value = 4 << 20),
    EWI_FLAG(ew_remote_args, upload,
             "Upload a server if the far side has none. A carrier then leads to a POSIX sh.",
             .since = 2),
    EWI_STRING(ew_remote_args, upload_from,
               "The directory of the servers to upload. By default this program's.", .since = 2),
    EWI_STRUCT(ew_remote_args, default_policy, &ewi_policy_type,
               "The policy of reads, and of calls that name no mode. By default the ceiling.",
               .since = 2),
    EWI_NUMBER(ew_remote_args, resume_ms,
               "How long the far side waits after the link drops, while it is reconnected.",
               .since = 2));

static const ew_type link_args_type = EW_TYPE(
    ew_link_args, EWI_FLAG(ew_link_args, wait, "Wait until it has changed, or the link is lost."),
    EWI_NUMBER(ew_link_args, after, "Where to count from: 0, or an earlier changes."));

static const ew_type link_type = EW_TYPE(
    ew_link, EWI_ENUM(ew_link, state, EW_NAMES("up", "reconnecting", "lost"), "Lost is for good."),
    EWI_NUMBER(ew_link, changes, "How often the state has changed."),
    EWI_NUMBER(ew_link, resume_ms, "How long the far side has agreed to wait."),
    EWI_STRING(ew_link, reason, "Why the link is not up.", .present = 1));

static const ewi_method link_method = {
    EWI_METHOD("remote.link", &link_args_type, &link_type,
               "Tells the state of a world's link. A local world is always up."),
    .on = EWI_KIND_WORLD, .function = ewi_link_state_ask, .since = 2};

static const ewi_method open_method = {
    EWI_METHOD("remote.open", &args_type, NULL,
               "Opens a world on another machine, through ssh or another carrier."),
    .on = EWI_KIND_RUNTIME, .function = ewi_remote_open, .publishes = EWI_KIND_WORLD};

const ewi_method *const ewi_remote_methods[] = {&open_method, &link_method, NULL};

ew_op *ew_remote_open(ew_runtime *runtime, const ew_remote_args *args, ew_cancel *cancel)
{
    return ewi_call(runtime, &open_method, args, cancel);
}

ew_op *ew_remote_link(ew_world *world, const ew_link_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &link_method, args, cancel);
}

const ew_link *ew_op_link(const ew_op *op)
{
    return ew_op_result_as(op, &link_type);
}
