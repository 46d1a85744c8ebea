#include "subprocess/failure.h"

#include "keeper/mounts.h"
#include "subprocess/rlimits.h"

#include <errno.h>
#include <string.h>

ew_code ewi_shortage_code(int error, ew_code otherwise)
{
    if (error == EAGAIN || error == EMFILE || error == ENFILE || error == ETOOMANYREFS)
        return EW_LIMIT;
    return error == ENOMEM || error == ENOBUFS ? EW_NO_MEMORY : otherwise;
}

void ewi_fail_cwd(ew_op *op, const char *cwd, int error)
{
    ew_op_set_error(op, EW_OK, error, "cwd %s", cwd);
}

void ewi_fail_lookup(ew_op *op, const char *program, const char *found, int error)
{
    if (error == ENOENT && !strchr(program, '/'))
        ew_op_set_error(op, EW_EXEC_NOT_FOUND, error, "lookup of %.1024s in PATH", program);
    else if (error == ENOENT || error == ENOTDIR || error == ENAMETOOLONG)
        ew_op_set_error(op, EW_EXEC_NOT_FOUND, error, "lookup of %.1024s", program);
    else
        ew_op_set_error(op, EW_EXEC_FAILED, error, "cannot exec %s", found);
}

static void fail_interpreter(ew_op *op, const char *program, const char *interpreter)
{
    int length = (int)strcspn(interpreter, "\r");
    if (interpreter[length])
        ew_op_set_error(op, EW_EXEC_FAILED, ENOENT,
                        "cannot exec %s: it has CRLF line endings, so its interpreter is %.*s\\r",
                        program, length, interpreter);
    else
        ew_op_set_error(op, EW_EXEC_FAILED, ENOENT, "cannot exec %s: missing interpreter %s",
                        program, length ? interpreter : "(its dynamic loader)");
}

static void fail_mounts(ew_op *op, const char *program, const char *path, int error)
{
    if (error == EOVERFLOW)
        ew_op_set_error(op, EW_LIMIT, 0,
                        "sandbox: the patterns to hide match over %d paths, with their parents; "
                        "hide a directory that holds them, such as one above %s",
                        EWI_MOUNTS_MATCHED_MAX, path);
    else
        ew_op_set_error(op, ewi_shortage_code(error, EW_SANDBOX_UNAVAILABLE), error,
                        "sandbox: cannot set up the mounts for %s%s%s", program,
                        path[0] ? ", at " : "", path);
}

void ewi_fail_launch(ew_op *op, const char *cwd, const ewi_report *report)
{
    const char *program = ((const ew_spawn_args *)ew_op_args(op))->argv[0];
    int error = report->error;
    switch ((ewi_launch_stage)report->stage) {
    case EWI_STAGE_SETUP:
        ew_op_set_error(op, ewi_shortage_code(error, EW_IO), error,
                        "cannot make a process for %.1024s", program);
        break;
    case EWI_STAGE_CWD:
        ewi_fail_cwd(op, cwd, error);
        break;
    case EWI_STAGE_LOOKUP:
        ewi_fail_lookup(op, program, report->path, error);
        break;
    case EWI_STAGE_MOUNTS:
        fail_mounts(op, program, report->path, error);
        break;
    case EWI_STAGE_SANDBOX:
        ew_op_set_error(op, EW_SANDBOX_UNAVAILABLE, error, "cannot apply the sandbox to %s",
                        program);
        break;
    case EWI_STAGE_RLIMIT:
        ew_op_set_error(op, EW_OK, error, "cannot set rlimit %s",
                        ewi_rlimit_name(report->resource));
        break;
    case EWI_STAGE_EXEC:
        ew_op_set_error(op, EW_EXEC_FAILED, error, "cannot exec %s%s", report->path,
                        error == ENOEXEC ? " (a script must begin with #!)" : "");
        break;
    case EWI_STAGE_INTERPRETER:
        fail_interpreter(op, program, report->path);
        break;
    }
}
