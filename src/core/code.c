#include "core/describe.h"
#include "core/op.h"

#include <errno.h>
#include <string.h>

const char *const ewi_code_names[] = {
    [EW_OK] = "ok",
    [EW_INVALID] = "invalid",
    [EW_NO_MEMORY] = "no_memory",
    [EW_UNSUPPORTED] = "unsupported",
    [EW_CANCELLED] = "cancelled",
    [EW_TIMED_OUT] = "timed_out",
    [EW_CLOSED] = "closed",
    [EW_BUSY] = "busy",
    [EW_LIMIT] = "limit",
    [EW_NOT_FOUND] = "not_found",
    [EW_EXISTS] = "exists",
    [EW_NOT_DIRECTORY] = "not_directory",
    [EW_NOT_REGULAR] = "not_regular",
    [EW_NOT_EMPTY] = "not_empty",
    [EW_NOT_TEXT] = "not_text",
    [EW_TOO_LARGE] = "too_large",
    [EW_NO_SPACE] = "no_space",
    [EW_PERMISSION_DENIED] = "permission_denied",
    [EW_POLICY_DENIED] = "policy_denied",
    [EW_SANDBOX_UNAVAILABLE] = "sandbox_unavailable",
    [EW_STALE_VERSION] = "stale_version",
    [EW_NO_MATCH] = "no_match",
    [EW_AMBIGUOUS] = "ambiguous",
    [EW_EXEC_NOT_FOUND] = "exec_not_found",
    [EW_EXEC_FAILED] = "exec_failed",
    [EW_PROTOCOL] = "protocol",
    [EW_DISCONNECTED] = "disconnected",
    [EW_OUTCOME_UNKNOWN] = "outcome_unknown",
    [EW_IO] = "io",
    [EW_REFUSED] = "refused",
    NULL,
};

const char *ew_code_name(ew_code code)
{
    return (size_t)code <= EW_REFUSED ? ewi_code_names[code] : "unknown";
}

bool ewi_code_from_name(const char *name, ew_code *code)
{
    for (size_t i = 0; ewi_code_names[i]; i++) {
        if (strcmp(ewi_code_names[i], name) == 0) {
            *code = (ew_code)i;
            return true;
        }
    }
    return false;
}

ew_code ewi_code_from_errno(int errnum)
{
    static const struct {
        int errnum;
        ew_code code;
    } map[] = {
        {ENOMEM, EW_NO_MEMORY},
        {EINVAL, EW_INVALID},
        {ENAMETOOLONG, EW_INVALID},
        {ELOOP, EW_INVALID},
        {ENOSYS, EW_UNSUPPORTED},
        {EOPNOTSUPP, EW_UNSUPPORTED},
        {EXDEV, EW_UNSUPPORTED},
        {ECANCELED, EW_CANCELLED},
        {ETIMEDOUT, EW_TIMED_OUT},
        {EPIPE, EW_CLOSED},
        {ECONNRESET, EW_CLOSED},
        {EBUSY, EW_BUSY},
        {ETXTBSY, EW_BUSY},
        {EAGAIN, EW_LIMIT},
        {EMFILE, EW_LIMIT},
        {ENFILE, EW_LIMIT},
        {EMLINK, EW_LIMIT},
        {ETOOMANYREFS, EW_LIMIT},
        {ENOENT, EW_NOT_FOUND},
        {ESRCH, EW_NOT_FOUND},
        {EEXIST, EW_EXISTS},
        {ENOTDIR, EW_NOT_DIRECTORY},
        {EISDIR, EW_NOT_REGULAR},
        {ENOTEMPTY, EW_NOT_EMPTY},
        {EILSEQ, EW_NOT_TEXT},
        {EFBIG, EW_TOO_LARGE},
        {E2BIG, EW_TOO_LARGE},
        {ENOSPC, EW_NO_SPACE},
        {EDQUOT, EW_NO_SPACE},
        {EACCES, EW_PERMISSION_DENIED},
        {EPERM, EW_PERMISSION_DENIED},
        {EROFS, EW_PERMISSION_DENIED},
        {ENOEXEC, EW_EXEC_FAILED},
        {ECONNREFUSED, EW_REFUSED},
        {EPROTO, EW_PROTOCOL},
    };
    for (size_t i = 0; i < sizeof map / sizeof *map; i++) {
        if (map[i].errnum == errnum)
            return map[i].code;
    }
    return EW_IO;
}

const char *ew_version(void)
{
    return EWI_VERSION;
}
