/* What a child's environment is made of. */
#include "helpers.h"

/* Each variable with a newline before and after. */
static const char *env_of(ewt *t, const ew_spawn_args *given)
{
    ew_spawn_args args = *given;
    args.argv = EWT_LIST("/usr/bin/env");
    return ewt_format(t, "\n%s", ewt_stdout_of(t, &args));
}

static const char *default_env(ewt *t)
{
    return env_of(t, EW_ARGS(ew_spawn_args, .env_base = EW_ENV_SCRUBBED));
}

static void open_with(ewt *t, const char *const *env)
{
    t->world = ewt_open(t, EW_ARGS(ew_local_args, .env = env));
}

static void assert_has(ewt *t, const char *env, const char *entry)
{
    ewt_assert_contains(env, ewt_format(t, "\n%s\n", entry));
}

static void credentials_are_dropped_by_word_or_by_url_and_are_named(void **state)
{
    ewt *t = *state;
    const char *const *env = EWT_LIST(
        "API_KEY=s", "GH_TOKEN=s", "PGPASSWORD=s", "MY_PASSPHRASE=s", "GITHUB_PAT=s",
        "AWS_SECRET_ACCESS_KEY=s", "npm_config__authToken=s", "MYSQL_PWD=s", "TOKEN2=s",
        "DATABASE_URL=postgres://u:p@db/x", "CACHE=redis://:p@cache",
        "INDEXES=https://a.example https://u:p%40@b.example", "DB=jdbc:pg://db?password=p");
    open_with(t, env);
    assert_string_equal(default_env(t), "\n");
    const char *const *dropped = ew_world_info(t->world)->dropped_env;
    for (; *env; env++, dropped++)
        assert_string_equal(*dropped, ewt_format(t, "%.*s", (int)strcspn(*env, "="), *env));
    assert_null(*dropped);
}

static void names_that_only_sound_like_credentials_stay(void **state)
{
    ewt *t = *state;
    const char *const *env =
        EWT_LIST("KEYBOARD_LAYOUT=de", "TOKENIZERS_PARALLELISM=0", "GIT_CONFIG_COUNT=1",
                 "GIT_CONFIG_KEY_0=a.b", "GIT_CONFIG_VALUE_0=c", "PATH=/bin", "MAX_TOKENS=9",
                 "GIT_AUTHOR_NAME=A", "SSH_AUTH_SOCK=/s", "OLDPWD=/", "MONKEY=1",
                 "EMPTY=", "REPO=ssh://git@host:22/a:b@c", "PROXY_MODE=x",
                 "HTTPS_PROXY=http://u:p@proxy:3128", "all_proxy=socks5://u:p@proxy");
    open_with(t, env);
    const char *seen = default_env(t);
    for (; *env; env++)
        assert_has(t, seen, *env);
}

static void git_is_not_left_with_half_of_its_settings(void **state)
{
    ewt *t = *state;
    open_with(t, EWT_LIST("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=remote.a.url",
                          "GIT_CONFIG_VALUE_0=https://u:p@host"));
    assert_string_equal(default_env(t), "\nGIT_CONFIG_KEY_0=remote.a.url\n");
}

static void the_base_can_be_whole_or_empty(void **state)
{
    ewt *t = *state;
    open_with(t, EWT_LIST("A=1", "API_KEY=s"));
    assert_string_equal(env_of(t, EW_ARGS(ew_spawn_args, .env_base = EW_ENV_WHOLE)),
                        "\nA=1\nAPI_KEY=s\n");
    assert_string_equal(env_of(t, EW_ARGS(ew_spawn_args, .env_base = EW_ENV_EMPTY)), "\n");
}

static void the_call_sets_and_unsets_and_always_wins(void **state)
{
    ewt *t = *state;
    open_with(t, EWT_LIST("A=1", "AB=2", "B=3", "API_KEY=world"));
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .unset = EWT_LIST("A", "C"),
                                        .env = EWT_LIST("B=x", "API_KEY=call", "B=y=\xff"));
    assert_string_equal(env_of(t, args), "\nAB=2\nB=y=\xff\nAPI_KEY=call\n");
}

static void the_host_can_extend_both_lists(void **state)
{
    ewt *t = *state;
    t->world = ewt_open(
        t, EW_ARGS(ew_local_args, .env = EWT_LIST("ACME_A=1", "ACME_B=2", "GH_TOKEN=3", "OTHER=4"),
                   .env_drop = EWT_LIST("ACME_*"), .env_keep = EWT_LIST("GH_TOKEN", "ACME_B")));
    assert_string_equal(default_env(t), "\nACME_B=2\nGH_TOKEN=3\nOTHER=4\n");
}

static void pwd_follows_the_cwd(void **state)
{
    ewt *t = *state;
    open_with(t, EWT_LIST("PWD=/elsewhere"));
    assert_string_equal(default_env(t), ewt_format(t, "\nPWD=%s\n", t->dir));
    assert_string_equal(env_of(t, EW_ARGS(ew_spawn_args, .cwd = "..")), "\n");
    const char *dotted = ewt_mkdir(t, "Acme Inc.");
    assert_string_equal(env_of(t, EW_ARGS(ew_spawn_args, .cwd = dotted)),
                        ewt_format(t, "\nPWD=%s\n", dotted));
}

static void a_worlds_proxy_comes_in_both_cases_and_spares_loopback(void **state)
{
    ewt *t = *state;
    const char *const *env =
        EWT_LIST("http_proxy=http://old", "NO_PROXY=a, localhost", "no_proxy=b,a");
    t->world = ewt_open(t, EW_ARGS(ew_local_args, .env = env, .proxy = "http://u:p@proxy:3128"));
    const char *seen = default_env(t);
    for (const char *const *name = EWT_LIST("HTTP_PROXY", "http_proxy", "HTTPS_PROXY",
                                            "https_proxy", "ALL_PROXY", "all_proxy");
         *name; name++)
        assert_has(t, seen, ewt_format(t, "%s=http://u:p@proxy:3128", *name));
    assert_has(t, seen, "NO_PROXY=a,localhost,b,127.0.0.1,::1");
    assert_has(t, seen, "no_proxy=a,localhost,b,127.0.0.1,::1");
    assert_null(strstr(seen, "old"));
    assert_has(t, env_of(t, EW_ARGS(ew_spawn_args, .env = EWT_LIST("ALL_PROXY="))), "ALL_PROXY=");
}

static void messages_never_show_a_value(void **state)
{
    ewt *t = *state;
    assert_null(
        strstr(ewt_refusal(t, EWT_SH("", .env = EWT_LIST("hunter2")), EW_INVALID), "hunter2"));
    assert_null(
        strstr(ewt_refusal(t, EWT_SH("", .unset = EWT_LIST("A=hunter2")), EW_INVALID), "hunter2"));
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("tool"), .env = EWT_LIST("PATH=/hunter2"));
    assert_null(strstr(ewt_refusal(t, args, EW_EXEC_NOT_FOUND), "hunter2"));
}

EWT_GROUP(processes_environment, EWT_TEST(credentials_are_dropped_by_word_or_by_url_and_are_named),
          EWT_TEST(names_that_only_sound_like_credentials_stay),
          EWT_TEST(git_is_not_left_with_half_of_its_settings),
          EWT_TEST(the_base_can_be_whole_or_empty),
          EWT_TEST(the_call_sets_and_unsets_and_always_wins),
          EWT_TEST(the_host_can_extend_both_lists), EWT_TEST(pwd_follows_the_cwd),
          EWT_TEST(a_worlds_proxy_comes_in_both_cases_and_spares_loopback),
          EWT_TEST(messages_never_show_a_value));
