/* The rules by which structs grow: callers and providers of other releases than the library's. */
#include "call/methods.h"
#include "core/schema.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

/* On the heap at its exact size, so that a sanitizer sees any read past it. */
static void *shortened(const void *value, uint32_t size)
{
    void *copy = malloc(size);
    assert_non_null(copy);
    memcpy(copy, value, size);
    memcpy(copy, &size, sizeof size);
    return copy;
}

static ew_code stat_with(rig *r, const void *args)
{
    return rig_finish(r, ew_fs_stat(r->world, args, NULL));
}

static void a_caller_with_a_shorter_struct_gets_the_defaults(void **state)
{
    rig *r = *state;
    void *args = shortened(EW_ARGS(ew_path_args, .path = "old"), offsetof(ew_path_args, cwd));
    assert_int_equal(stat_with(r, args), EW_OK);
    assert_string_equal(r->toy.last_path, "old");
    free(args);
}

static void a_caller_with_a_longer_struct_is_refused_only_if_it_uses_it(void **state)
{
    struct {
        ew_path_args known;
        uint64_t rule;
    } args = {.known = {.size = sizeof args, .path = "new"}};
    assert_int_equal(stat_with(*state, &args), EW_OK);
    args.rule = 1;
    assert_int_equal(stat_with(*state, &args), EW_UNSUPPORTED);
}

static void bad_arguments_arrive_through_the_op_with_their_names(void **state)
{
    rig *r = *state;
    assert_int_equal(stat_with(r, &(ew_path_args){.path = "no size"}), EW_INVALID);
    assert_int_equal(stat_with(r, &(ew_path_args){.size = 12, .path = "half"}), EW_INVALID);
    const struct {
        ew_op *op;
        ew_code code;
        const char *word;
    } cases[] = {
        {ew_fs_stat(r->world, NULL, NULL), EW_INVALID, "`path`"},
        {ew_spawn(r->world, EW_ARGS(ew_spawn_args, .argv = (const char *[]){NULL}), NULL),
         EW_INVALID, "`argv`"},
        {ew_fs_mkdir(r->world, EW_ARGS(ew_mkdir_args, .path = "x", .reserved = 1), NULL),
         EW_UNSUPPORTED, "does not know"},
        {ew_fs_mkdir(r->world,
                     EW_ARGS(ew_mkdir_args, .path = "x", .policy = EW_ARGS(ew_policy, .mode = 9)),
                     NULL),
         EW_UNSUPPORTED, "`mode`"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_non_null(strstr(ew_op_message(cases[i].op), cases[i].word));
        assert_int_equal(rig_finish(r, cases[i].op), cases[i].code);
    }
    assert_int_equal(r->toy.calls, 0);
}

static void a_provider_with_shorter_tables_lacks_the_later_methods(void **state)
{
    rig *r = *state;
    ew_provider full = toy_provider;
    ew_fs_vtable *fs = shortened(full.fs, offsetof(ew_fs_vtable, read));
    full.fs = fs;
    ew_provider *provider = shortened(&full, offsetof(ew_provider, shutdown));
    toy old = {0};
    ew_op *open = rig_open(r, provider, &old);
    ew_world *world = ew_op_take_world(open);
    assert_int_equal(rig_finish(r, ew_fs_stat(world, EW_ARGS(ew_path_args, .path = "x"), NULL)),
                     EW_OK);
    assert_int_equal(rig_finish(r, ew_fs_read(world, EW_ARGS(ew_read_args, .path = "x"), NULL)),
                     EW_UNSUPPORTED);
    assert_true(ew_world_has(world, "fs.stat"));
    assert_false(ew_world_has(world, "fs.read"));
    assert_false(ew_world_has(world, "fs.no_such_method"));
    assert_int_equal(rig_finish(r, ew_world_shutdown(world, NULL)), EW_OK);
    ew_world_close(world);
    ew_op_release(open);
    free(provider);
    free(fs);
}

static void a_provider_that_is_newer_or_unpaired_is_refused(void **state)
{
    toy unused = {0};
    ew_provider newer = toy_provider;
    newer.api_level++;
    assert_int_equal(rig_finish(*state, rig_open(*state, &newer, &unused)), EW_UNSUPPORTED);
    ew_provider unpaired = toy_provider;
    unpaired.subprocess = NULL;
    assert_int_equal(rig_finish(*state, rig_open(*state, &unpaired, &unused)), EW_INVALID);
}

/* ew_fs_stat as the next release might have it, with a rule that today's providers do not know. */
typedef struct next_rules {
    uint32_t size;
    uint32_t no_secrets;
} next_rules;

typedef struct next_args {
    ew_path_args today;
    const next_rules *rules;
} next_args;

static const ew_type next_rules_type = EW_TYPE(
    next_rules, EW_FIELD(next_rules, no_secrets, .kind = EW_FIELD_FLAG, .since = EW_API_LEVEL + 1));
static const ew_type next_args_type =
    EW_TYPE(next_args, EW_FIELD(next_args, today.path, .kind = EW_FIELD_STRING),
            EW_FIELD(next_args, rules, .kind = EW_FIELD_STRUCT, .type = &next_rules_type));

static void a_later_argument_never_reaches_an_older_provider(void **state)
{
    rig *r = *state;
    static ewi_method next;
    next = *ewi_method_find("fs.stat");
    next.type.args = &next_args_type;
    next_rules rules = {.size = sizeof rules};
    next_args args = {.today = {.size = sizeof args, .path = "x"}, .rules = &rules};
    assert_int_equal(rig_finish(r, ewi_call(r->world, &next, &args, NULL)), EW_OK);
    rules.no_secrets = 1;
    assert_int_equal(rig_finish(r, ewi_call(r->world, &next, &args, NULL)), EW_UNSUPPORTED);
    assert_int_equal(r->toy.calls, 1);
}

static void pass_to_inner(void *inner, ew_op *op)
{
    ew_op *passed = ew_world_forward(inner, op);
    ew_op_set_outcome(op, passed);
    ew_op_release(passed);
    ew_op_settle(op);
}

static int inner_has(void *inner, const char *method)
{
    return ew_world_has(inner, method);
}

static void a_provider_passes_on_the_methods_that_it_does_not_know(void **state)
{
    rig *r = *state;
    static const ew_provider wrapper = {
        .size = sizeof wrapper, .api_level = 1, .pass_on = pass_to_inner, .has = inner_has};
    ew_op *open = rig_open(r, &wrapper, (void *)r->world);
    ew_world *world = ew_op_take_world(open);
    assert_int_equal(
        rig_finish(r, ew_fs_stat(world, EW_ARGS(ew_path_args, .path = "through"), NULL)), EW_OK);
    assert_string_equal(r->toy.last_path, "through");
    assert_true(ew_world_has(world, "fs.stat"));
    assert_false(ew_world_has(world, "fs.chmod"));
    ew_world_close(world);
    ew_op_release(open);
}

static void an_older_provider_gets_structs_of_the_size_that_it_knows(void **state)
{
    (void)state;
    next_rules rules = {.size = sizeof rules};
    next_args args = {.today = {.size = sizeof args}, .rules = &rules};
    ewi_schema_shorten(&next_args_type, &args, EW_API_LEVEL);
    assert_int_equal(args.today.size, sizeof args);
    assert_int_equal(rules.size, offsetof(next_rules, no_secrets));
}

/* Only a reserved word may lie between fields, and it is there to align the next. Calls that take
 * plain parameters share a struct, and each describes only its own fields of it. */
static void check_table(const ew_type *type)
{
    if (!type)
        return;
    bool shared = strcmp(type->name, "ew_handle_args") == 0 || strncmp(type->name, "ewi_", 4) == 0;
    size_t end = sizeof(uint32_t);
    for (size_t i = 0; type->fields[i]; i++) {
        const ew_field *field = type->fields[i];
        assert_in_range(field->offset, end, shared ? type->struct_size : (end + 7) / 8 * 8);
        end = field->offset + ewi_field_width(field);
        assert_int_not_equal(field->kind, EW_FIELD_POINTER);
        if (field->kind != EW_FIELD_COUNT && !field->description)
            fail_msg("%s.%s has no sentence", type->name, field->name);
        check_table(field->type);
    }
    if (!shared)
        assert_int_equal(type->struct_size, (end + 7) / 8 * 8);
}

static void every_table_covers_its_struct_in_fields_that_json_can_carry(void **state)
{
    (void)state;
    const ewi_method *method;
    for (size_t i = 0; (method = ewi_any_method_at(i)); i++) {
        assert_non_null(method->description);
        check_table(method->type.args);
        check_table(method->type.result);
        assert_ptr_equal(ewi_any_method_find(method->type.name), method);
    }
    check_table(&ewi_info_type);
}

static void every_place_in_a_vtable_has_a_descriptor(void **state)
{
    (void)state;
    size_t count = 0;
    while (ewi_method_at(count))
        count++;
    size_t bytes = sizeof(ew_fs_vtable) - offsetof(ew_fs_vtable, resolve) +
                   sizeof(ew_subprocess_vtable) - offsetof(ew_subprocess_vtable, which) +
                   sizeof(ew_handle_vtable) - offsetof(ew_handle_vtable, read);
    size_t pass_on = 1;
    assert_int_equal(count, bytes / sizeof(ew_method) - pass_on);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_THREADED(a_caller_with_a_shorter_struct_gets_the_defaults),
        ON_THREADED(a_caller_with_a_longer_struct_is_refused_only_if_it_uses_it),
        ON_THREADED(bad_arguments_arrive_through_the_op_with_their_names),
        ON_THREADED(a_provider_with_shorter_tables_lacks_the_later_methods),
        ON_THREADED(a_provider_that_is_newer_or_unpaired_is_refused),
        ON_THREADED(a_later_argument_never_reaches_an_older_provider),
        ON_THREADED(a_provider_passes_on_the_methods_that_it_does_not_know),
        ON_THREADED(an_older_provider_gets_structs_of_the_size_that_it_knows),
        cmocka_unit_test(every_table_covers_its_struct_in_fields_that_json_can_carry),
        cmocka_unit_test(every_place_in_a_vtable_has_a_descriptor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
