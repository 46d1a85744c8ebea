/* execworld completions. Each shell's script only hands the words so far back to this command,
 * which answers from the option tables, so a saved script never goes stale.
 *
 * The answer's first line is `files`, `directories`, `programs` or `hosts`, which the shell lists
 * itself, or `words`. Each further line is then a word, a tab and its description. In a last word
 * such as --name=value, only the value is completed.
 */
#include "cli.h"

#include <string.h>

/* Bash splits words at = and :, so the pieces that no space parts are joined again. */
static const char bash_script[] =
    "_execworld() {\n"
    "    local rest=${COMP_LINE:0:COMP_POINT} words=() lines piece i\n"
    "    for ((i = 0; i <= COMP_CWORD; i++)); do\n"
    "        [[ $i != 0 && $rest != [[:space:]]* ]] || words+=('')\n"
    "        rest=${rest#\"${rest%%[![:space:]]*}\"}\n"
    "        piece=${rest:0:${#COMP_WORDS[i]}}\n"
    "        words[${#words[@]} - 1]+=$piece\n"
    "        rest=${rest:${#piece}}\n"
    "    done\n"
    "    mapfile -t lines < <(\"${1/#\\~\\//$HOME/}\" completions bash -- \"${words[@]:1}\" "
    "2>/dev/null)\n"
    "    COMPREPLY=()\n"
    "    case ${lines[0]-} in\n"
    "    files) compopt -o default ;;\n"
    "    directories) compopt -o dirnames ;;\n"
    "    programs) compopt -o filenames && mapfile -t COMPREPLY < <(compgen -c -- \"$2\") ;;\n"
    "    hosts) mapfile -t COMPREPLY < <(compgen -A hostname -- \"$2\") ;;\n"
    "    words) for piece in \"${lines[@]:1}\"; do COMPREPLY+=(\"${piece%%$'\\t'*}\"); done ;;\n"
    "    esac\n"
    "}\n"
    "complete -F _execworld execworld\n";

static const char zsh_script[] =
    "#compdef execworld\n"
    "_execworld() {\n"
    "    local -a lines\n"
    "    lines=(\"${(@f)$(${(Q)words[1]/#\\~\\//$HOME/} completions zsh -- \\\n"
    "        \"${(@Q)words[2,CURRENT-1]}\" \"$PREFIX\" 2>/dev/null)}\")\n"
    "    compset -P 1 '--*='\n"
    "    case $lines[1] in\n"
    "    files) _files ;;\n"
    "    directories) _files -/ ;;\n"
    "    programs) _command_names -e ;;\n"
    "    hosts) _hosts ;;\n"
    "    words) lines=(${${lines[2,-1]%$'\\t'}/$'\\t'/:}) && _describe execworld lines ;;\n"
    "    esac\n"
    "}\n"
    "if [[ $funcstack[1] == _execworld ]]; then _execworld; else compdef _execworld execworld; "
    "fi\n";

static const char fish_script[] =
    "function __execworld_complete\n"
    "    set -l words (commandline -opc)\n"
    "    set -l last (commandline -ct)\n"
    "    set -l program (string replace -r '^~/' $HOME/ -- $words[1])\n"
    "    set -l lines ($program completions fish -- $words[2..] \"$last\" 2>/dev/null)\n"
    "    set -l option (string match -r -- '^--[^=]*=' \"$last\")\n"
    "    set -l value (string replace -r -- '^--[^=]*=' '' \"$last\")\n"
    "    switch \"$lines[1]\"\n"
    "        case files\n"
    "            set lines (__fish_complete_path \"$value\")\n"
    "        case directories\n"
    "            set lines (__fish_complete_directories \"$value\")\n"
    "        case programs\n"
    "            set lines (complete -C \"$value\")\n"
    "        case hosts\n"
    "            set lines (__fish_print_hostnames)\n"
    "        case '*'\n"
    "            set lines $lines[2..]\n"
    "    end\n"
    "    string join \\n -- \"$option\"$lines\n"
    "end\n"
    "complete -c execworld -f -a '(__execworld_complete)'\n";

/* What the words before the last one have established. */
typedef struct line {
    const cli_command *command;
    cli_options tables[3];      /* the command's, the world's and the general ones */
    const cli_option *awaiting; /* the option whose value comes next */
    size_t operands;
    bool options_ended;
    bool unknown_command;
} line;

static const cli_option *find(const line *l, const char *name, char letter)
{
    const cli_option *option = NULL;
    for (size_t i = 0; !option && i < sizeof l->tables / sizeof *l->tables; i++)
        option = cli_find_option(l->tables[i].items, name, name ? strcspn(name, "=") : 0, letter);
    return option;
}

/* The option in `word` that takes the next word as its value, if any. */
static const cli_option *left_open(const line *l, const char *word)
{
    if (word[1] == '-') {
        const cli_option *option = find(l, word + 2, 0);
        return option && option->takes && !strchr(word, '=') ? option : NULL;
    }
    while (*++word) {
        const cli_option *option = find(l, NULL, *word);
        if (option && option->takes)
            return word[1] ? NULL : option;
    }
    return NULL;
}

static void read_word(line *l, const char *word)
{
    if (l->awaiting) {
        l->awaiting = NULL;
    } else if (!l->options_ended && word[0] == '-' && word[1]) {
        l->options_ended = !strcmp(word, "--");
        l->awaiting = left_open(l, word);
    } else if (l->command) {
        l->operands++;
        l->options_ended |= l->command->runs_program;
    } else if (strcmp(word, "help") != 0) {
        l->command = cli_command_named(word);
        l->unknown_command = !l->command;
        l->options_ended = false;
        if (l->command)
            l->tables[0] = cli_options_of(l->command);
    }
}

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static bool offer_value(ewi_buffer *out, const char *takes, const char *start)
{
    static const char *const names[] = {"PATH", "FILE", "DIR", "PROGRAM", "HOST", NULL};
    static const char *const kinds[] = {"files", "files", "directories", "programs", "hosts"};
    int index = cli_find_name(takes, names);
    bool ok = ewi_buffer_printf(out, "%s\n", index < 0 ? "words" : kinds[index]);
    if (!strchr(takes, '|'))
        return ok;
    while (ok && *takes) {
        size_t length = strcspn(takes, "|");
        if (strlen(start) <= length && starts_with(takes, start))
            ok = ewi_buffer_printf(out, "%.*s\t\n", (int)length, takes);
        takes += length + (takes[length] == '|');
    }
    return ok;
}

static bool offer_options(ewi_buffer *out, const line *l, const char *start)
{
    bool ok = ewi_buffer_append_text(out, "words\n");
    if (start[1] && start[1] != '-')
        return ok;
    for (size_t i = 0; i < sizeof l->tables / sizeof *l->tables; i++)
        for (const cli_option *option = l->tables[i].items; ok && option->name; option++)
            if (!start[1] || starts_with(option->name, start + 2))
                ok = ewi_buffer_printf(out, "--%s\t%.*s\n", option->name,
                                       (int)strcspn(option->help, ";"), option->help);
    return ok;
}

static bool offer_commands(ewi_buffer *out, const char *start)
{
    bool ok = ewi_buffer_append_text(out, "words\n");
    for (const cli_command *const *each = cli_commands; ok && *each; each++)
        if (starts_with((*each)->name, start))
            ok = ewi_buffer_printf(out, "%s\t%s\n", (*each)->name, (*each)->summary);
    return ok;
}

static bool offer(ewi_buffer *out, const line *l, const char *last)
{
    if (l->unknown_command)
        return offer_value(out, "", last);
    if (l->awaiting)
        return offer_value(out, l->awaiting->takes, last);
    if (!l->options_ended && starts_with(last, "--") && strchr(last, '=')) {
        const cli_option *option = find(l, last + 2, 0);
        return offer_value(out, option && option->takes ? option->takes : "",
                           strchr(last, '=') + 1);
    }
    if (!l->options_ended && last[0] == '-')
        return offer_options(out, l, last);
    if (!l->command)
        return offer_commands(out, last);
    if (l->operands >= l->tables[0].most_operands)
        return offer_value(out, "", last);
    const char *first = l->command->first_operand;
    return offer_value(out, first && !l->operands ? first : "PATH", last);
}

static int answer(cli_context *cli, char **words)
{
    line l = {.tables = {[1] = cli_world_options(cli), cli_general_options(cli)}};
    for (; words[1] && !l.unknown_command; words++)
        read_word(&l, *words);
    ewi_buffer out = {0};
    int status =
        offer(&out, &l, *words) ? cli_print(cli, out.data, out.length) : cli_fail_memory(cli);
    ewi_buffer_free(&out);
    return status;
}

static int completions_main(cli_context *cli)
{
    static const char *const shells[] = {"bash", "zsh", "fish", NULL};
    static const char *const scripts[] = {bash_script, zsh_script, fish_script};
    if (!cli_parse(cli, NULL, 1, CLI_ANY))
        return cli->status;
    int shell = cli_find_name(cli->operands[0], shells);
    if (shell < 0)
        return cli_bad_usage(cli, "the shell must be bash, zsh or fish, not '%s'",
                             cli->operands[0]);
    if (cli->operands[1])
        return answer(cli, cli->operands + 1);
    return cli_print(cli, scripts[shell], strlen(scripts[shell]));
}

const cli_command cli_completions_command = {
    .name = "completions",
    .usage = "bash|zsh|fish [-- WORD...]",
    .summary = "Print the script that lets a shell complete this command",
    .help = "With WORDs it prints what could stand for the last of them, which is how the script\n"
            "asks. Paths and programs are completed from this machine, whatever the world.\n",
    .examples = "source <(execworld completions bash)\n"
                "execworld completions fish > ~/.config/fish/completions/execworld.fish\n",
    .first_operand = "bash|zsh|fish",
    .run = completions_main,
};
