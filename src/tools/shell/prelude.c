/* The bash source that starts a shell, and the functions that its later lines call. */
#include "escapes.h"
#include "script.h"

/* The terminal is opened afresh for each command, by its own name where that works: `tty` then
 * tells the truth, and O_NONBLOCK left by one program does not reach the next. Without flow control
 * no typed byte can hold back a marker. The prompt goes to stderr, and so nowhere. */
const char ewi_script_launcher[] =
    "case $BASH_VERSION in [1-3].* | 4.[0-3].*)\n"
    "echo \"" EWI_SCRIPT_TOO_OLD "$BASH_VERSION\"; exit 1;; esac\n"
    "__ew_tty=$(command -p tty) && : <>\"$__ew_tty\" || __ew_tty=/dev/tty\n"
    "command -p stty -ixon iutf8\n"
    "unset PROMPT_COMMAND TMOUT EXECWORLD_CONTROL_FD\n"
    "export __ew_tty HISTFILE=/dev/null\n"
    "exec \"$BASH\" --norc --noprofile --noediting +H +o history -i <&7 7<&- 2>/dev/null";

/* Fails if bash has started a process since the last time. A job changes $!, and any other process
 * adds to the count of page faults in children. Under set -u, an old bash cannot ask for $!. */
#define SAME_CHILDREN                                                                              \
    "[[ ! ( ${__ew_old-} && -o nounset ) ]] &&"                                                    \
    " { IFS=' ' builtin read -ra __ew_stat </proc/self/stat;"                                      \
    " __ew_seen[1]=${__ew_seen-} __ew_seen=\"${__ew_stat[10]-} ${!:-}\";"                          \
    " [[ $__ew_seen != ' '* && $__ew_seen == \"${__ew_seen[1]}\" ]]; }"

#define CWD "${PWD+${PWD//\\\\/\\\\\\\\}}"
#define VARIABLES "builtin echo -ne '\\0V\\n'; builtin declare -px;"

/* All of this must survive set -e, set -u, aliases and functions named like builtins. The variables
 * are arrays, which set -a cannot export. The two functions that can be sent into a signal have
 * names of one character, which cannot be cut. Bash copies a function's body at each call, so what
 * is seldom needed has a function of its own, called whatever FUNCNEST says.
 *
 * On SIGINT, bash undoes a builtin's redirections and then flushes what it had buffered, into the
 * command's output. So each write is one string that ends in a newline, which libc flushes before
 * bash looks for signals. A printf format will not do: bash looks after each of its characters.
 * Nor will a=(...): bash parses that as it runs it, and a signal then leaves the parser astray. */
const char ewi_script_prelude[] =
    "set +o history; history -c; unset HISTFILE MAILCHECK; export -n __ew_tty;"
    " declare -a __ew_status=0 __ew_{last,reported,channel,idle,aliases,trace,room,seen,old};"
    " declare -a __ew_pause='BASH_XTRACEFD==2||(__ew_trace=BASH_XTRACEFD,BASH_XTRACEFD=2)'"
    " __ew_resume='__ew_trace&&(BASH_XTRACEFD=__ew_trace,__ew_trace=0)'; readonly "
    "__ew_{pause,resume};"
    " case $BASH_VERSION in 4.* | 5.0.*) __ew_old=u;; esac\n"

    /* Acknowledges a command on the descriptor $1, and hands it the last one's $?. */
    "__ew_begin() { __ew_channel=$1; ${__ew_aliases:+builtin shopt -s expand_aliases};"
    " ${__ew_idle:+builtin printf -v TMOUT %s} ${__ew_idle:+\"$__ew_idle\"}; __ew_aliases= "
    "__ew_idle=;"
    " builtin echo -ne '\\0S\\0\\n' >&\"$1\"; builtin return \"$__ew_last\"; }\n"

    /* Keeps the first status that it is given, and takes away all that would act at a prompt, where
     * it could read the channel or end the shell. An interrupt gets to a prompt before this, but
     * bash never runs an associative array; one before 5.1 does, and is given it in capitals. */
    "__ew_keep() { __ew_status=${__ew_status:-$1} __ew_channel=; builtin trap - DEBUG RETURN;"
    " builtin enable : command declare echo exec kill printf read return set shopt source trap "
    "unset;"
    " builtin unset PROMPT_COMMAND; builtin declare -gA${__ew_old-} PROMPT_COMMAND;"
    " builtin shopt -q expand_aliases && __ew_aliases=1; builtin shopt -u promptvars "
    "expand_aliases;"
    " [[ ! ( ${TMOUT-} || -o posix || -o emacs || -o vi || -o history || -o onecmd ) ]] ||"
    " FUNCNEST= __ew_undo; }\n"

    "__ew_undo() { if [[ -o posix ]]; then builtin declare -g 'PS0=' 'PS1=' 'PS2='; fi;"
    " if [[ ${TMOUT-} ]]; then __ew_idle=$TMOUT; builtin printf -v TMOUT ''; fi;"
    " if [[ -o emacs || -o vi || -o history ]]; then builtin set +o emacs +o vi +o history; fi;"
    " builtin set +t; }\n"

    /* Its status is 0 only if it has failed, or was skipped. */
    "__ew_report() { __ew_room=240;"
    " [[ ! -t 0 && $- != *r* && $2 == 0 ]] && builtin : 246<&0 || FUNCNEST= __ew_look \"$2\";"
    " builtin printf %s $'\\e]" EWI_MARKER_PREFIX "'\"$1\"$'\\n' >\"$__ew_tty\";"
    " __ew_room=\"$? $__ew_status $__ew_room\"; " SAME_CHILDREN ";"
    " builtin echo -ne \"\\0R$1 $__ew_room $? " CWD "\\0\\n\" >&0 &&"
    " builtin printf -v __ew_reported 2 || FUNCNEST= __ew_lost; [[ ! ${__ew_reported-} ]]; }\n"

    /* Finds the descriptors for the next command, or why there are none, and lists the variables.
     */
    "__ew_look() { if [[ -t 0 ]]; then __ew_lost; elif [[ $- == *r* ]]; then __ew_room=1;"
    " elif builtin : 246<&0; then __ew_room=240; elif builtin : 54<&0; then __ew_room=48;"
    " elif builtin : 16<&0; then __ew_room=10; else __ew_room=2; fi;"
    " if [[ $1 == 1 ]]; then " VARIABLES " fi >&0; }\n"

    "__ew_lost() { builtin echo '" EWI_SCRIPT_CANNOT_GO_ON "a command has closed its descriptors'"
    " >\"$__ew_tty\" && builtin exit \"$__ew_status\"; }\n"

    /* Silent only straight after a report. */
    "@() { __ew_room=" EWI_SCRIPT_PAUSE_TRACE " __ew_status=${__ew_status:-$?};"
    " [[ ${__ew_reported-} ]] || { FUNCNEST= __ew_keep \"$__ew_status\" >&2 || builtin :;"
    " builtin echo -ne '\\0A\\0\\n' >&0; }; __ew_reported=; }\n"

    /* The first read leaves canonical mode and returns, which makes an unfinished line readable. In
     * POSIX mode it could miss its timeout. */
    "+() { builtin set --; if [[ -o posix ]]; then builtin set +o posix -- -o posix; fi;"
    " { builtin read -rsn1 -t0.000001 _; while builtin read -t0;"
    " do builtin read -rsN4096 -t0.001 _; done; } <\"$__ew_tty\" || builtin :;"
    " builtin set \"$@\" --; }\n"

    /* Only SIGINT makes bash give up a whole command, and only if it has no trap. Bash 4 would
     * die of it once the trap was removed. */
    "__ew_stop() { if [[ ${__ew_channel-} ]]; then __ew_status=137;"
    " [[ $BASH_VERSION == 4.* ]] || builtin trap - INT;"
    " builtin kill -INT $$; fi; }\n"

    /* Bash may or may not have undone the command's redirections by the time that it exits. */
    "__ew_leave() { { " VARIABLES " builtin echo -ne \"\\0X" CWD "\\0\\n\"; } >&\"$1\"; }\n"

    "__ew_repair() { { [[ $(builtin command -p stty -a) != *-icanon* ]] ||"
    " builtin command -p stty sane -ixon iutf8; " SAME_CHILDREN
    "; } <\"$__ew_tty\" || builtin :; }\n"

    /* Without -t, bash would put those two traps back on return. */
    "declare -ft __ew_keep @; readonly __ew_tty;"
    " readonly -f __ew_begin __ew_keep __ew_report __ew_stop __ew_leave __ew_repair"
    " __ew_undo __ew_look __ew_lost @ +;"
    " trap '{ __ew_stop; } >/dev/null 2>&1' " EWI_SCRIPT_STOP_SIGNAL_TEXT ";"
    " { " VARIABLES " echo -ne '\\0B\\0\\n'; } >&0\n";

const char ewi_script_exit_trap[] =
    "trap '{ __ew_leave \"${__ew_channel:-0}\" || [[ -t 0 ]] || __ew_leave 0 ||"
    " \\builtin :; } >/dev/null 2>&1' EXIT\n";

/* A signal that bash has noted but not acted on costs the blank line, and a late one a probe. */
const char ewi_script_probe[] = "\n\\@\n\\@\n";

const char ewi_script_utf8[] = "[[ ${LC_ALL-}${LC_CTYPE-}${LANG-} ]] || export LANG=C.UTF-8";
