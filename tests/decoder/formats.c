/* What the tables say of formats, types and fields, against the facts of Go's releases. */
#include "support/support.h"

#include <gotrace/format.h>

static void twelve_formats_cover_every_release(void **state)
{
    (void)state;
    /* The last column counts the wire types that Go's readers accept, and in 1.9 a second GCSweepDone. */
    static const unsigned want[][5] = {
        {5, 1, 5, 6, 36},    {7, 1, 7, 7, 40},    {8, 1, 8, 8, 42},    {9, 1, 9, 9, 45},
        {10, 1, 10, 10, 44}, {11, 1, 11, 18, 48}, {19, 1, 19, 20, 49}, {21, 1, 21, 21, 49},
        {22, 2, 22, 22, 44}, {23, 2, 23, 24, 58}, {25, 2, 25, 25, 60}, {26, 2, 26, 26, 61},
    };
    for (size_t i = 0; i < COUNT_OF(want); i++) {
        const gotrace_format *format = gotrace_format_at(i);
        assert_non_null(format);
        unsigned schemas = 0;
        while (gotrace_format_schema_at(format, schemas))
            schemas++;
        const unsigned got[] = {format->version, format->family, format->first_release, format->last_release,
                                schemas};
        assert_memory_equal(got, want[i], sizeof got);
        if (format->family == 1)
            assert_null(gotrace_format_first_string(format));
        else
            assert_string_equal(gotrace_format_first_string(format), "Not worker");
        for (unsigned release = format->first_release; release <= format->last_release; release++)
            assert_ptr_equal(gotrace_format_find(release), format);
    }
    assert_null(gotrace_format_at(COUNT_OF(want)));
    assert_null(gotrace_format_find(4));
    assert_null(gotrace_format_find(27));
    assert_int_equal(gotrace_format_find(0)->version, 26);
}

static void check_fields(const gotrace_schema *schema)
{
    assert_in_range(schema->arg_count, 0, schema->field_count);
    for (size_t i = 0; i < schema->field_count; i++) {
        const gotrace_schema_field *field = &schema->fields[i];
        bool is_argument =
            field->storage != GOTRACE_STORAGE_INLINE_TEXT && field->storage != GOTRACE_STORAGE_IMPLIED;
        assert_int_equal(is_argument, i < schema->arg_count);
        assert_int_equal(field->wire_name == NULL, field->storage == GOTRACE_STORAGE_IMPLIED);
        assert_non_null(gotrace_field_name(field->field));
        assert_in_range(field->slot, 0, 1);
        for (size_t other = 0; other < i; other++)
            assert_int_not_equal(schema->fields[other].field, field->field);
    }
}

static void every_schema_is_consistent(void **state)
{
    (void)state;
    const gotrace_format *format;
    const gotrace_schema *schema;
    for (size_t i = 0; (format = gotrace_format_at(i)); i++) {
        bool taken[256][2] = {{false}};
        for (size_t k = 0; (schema = gotrace_format_schema_at(format, k)); k++) {
            gotrace_type type = (gotrace_type)schema->type;
            bool *slot = &taken[schema->wire_type][format->version == 9 && schema->arg_count == 1];
            assert_false(*slot);
            *slot = true;
            assert_in_range(type, 1, GOTRACE_TYPE_LIMIT - 1);
            assert_in_range(schema->first_version, gotrace_type_first_format(type)->version, format->version);
            assert_int_equal(gotrace_format_schema(format, type)->type, type);
            if (format->family == 2) {
                assert_int_equal(schema->wire_type, type);
                assert_string_equal(schema->wire_name, gotrace_type_name(type));
            }
            check_fields(schema);
        }
    }
}

static void a_type_knows_its_name_and_its_first_format(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        gotrace_type type;
        unsigned version;
    } types[] = {
        {"GoBlock", GOTRACE_EV_GO_BLOCK, 5},
        {"GoSysBlock", GOTRACE_EV_GO_SYS_BLOCK, 5},
        {"String", GOTRACE_EV_STRING, 7},
        {"GCMarkAssistBegin", GOTRACE_EV_GC_MARK_ASSIST_BEGIN, 9},
        {"UserRegionEnd", GOTRACE_EV_USER_REGION_END, 11},
        {"CPUSample", GOTRACE_EV_CPU_SAMPLE, 19},
        {"ProcSteal", GOTRACE_EV_PROC_STEAL, 22},
        {"GoSwitch", GOTRACE_EV_GO_SWITCH, 23},
        {"SpanAlloc", GOTRACE_EV_SPAN_ALLOC, 23},
        {"ClockSnapshot", GOTRACE_EV_CLOCK_SNAPSHOT, 25},
        {"EndOfGeneration", GOTRACE_EV_END_OF_GENERATION, 26},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        assert_string_equal(gotrace_type_name(types[i].type), types[i].name);
        assert_int_equal(gotrace_type_first_format(types[i].type)->version, types[i].version);
    }
    unsigned named = 0;
    for (unsigned type = 0; type <= GOTRACE_TYPE_LIMIT; type++) {
        bool exists = gotrace_type_name(type) != NULL;
        assert_int_equal(gotrace_type_first_format((gotrace_type)type) != NULL, exists);
        named += exists;
    }
    assert_int_equal(named, 52 + 9 + 3); /* Stable, experimental, and v1's own. */
}

static void framing_tables_and_what_only_v1_has_are_not_ordered(void **state)
{
    (void)state;
    bool is_left_out[GOTRACE_TYPE_LIMIT + 1] = {
        [GOTRACE_EV_EVENT_BATCH] = true,   [GOTRACE_EV_STACKS] = true,
        [GOTRACE_EV_STACK] = true,         [GOTRACE_EV_STRINGS] = true,
        [GOTRACE_EV_STRING] = true,        [GOTRACE_EV_CPU_SAMPLES] = true,
        [GOTRACE_EV_FREQUENCY] = true,     [GOTRACE_EV_SYNC] = true,
        [GOTRACE_EV_GO_SYS_BLOCK] = true,  [GOTRACE_EV_TIMER_GOROUTINE] = true,
        [GOTRACE_EV_FUTILE_WAKEUP] = true,
    };
    for (unsigned type = 0; type < COUNT_OF(is_left_out); type++)
        assert_int_equal(gotrace_type_is_ordered(type), gotrace_type_name(type) && !is_left_out[type]);
}

static void a_format_gives_its_plainest_schema_or_none(void **state)
{
    (void)state;
    const gotrace_format *v1 = gotrace_format_find(21);
    assert_string_equal(gotrace_format_schema(v1, GOTRACE_EV_GO_BLOCK)->wire_name, "GoBlock");
    assert_string_equal(gotrace_format_schema(v1, GOTRACE_EV_GO_START)->wire_name, "GoStart");
    assert_string_equal(gotrace_format_schema(v1, GOTRACE_EV_USER_REGION_END)->wire_name, "UserRegion");
    assert_null(gotrace_format_schema(v1, GOTRACE_EV_PROC_STEAL));
    assert_null(gotrace_format_schema(gotrace_format_find(22), GOTRACE_EV_GO_SYS_BLOCK));
}

static void fields_and_statuses_have_names_of_their_own(void **state)
{
    (void)state;
    assert_string_equal(gotrace_field_name(GOTRACE_FIELD_TARGET_STACK), "target_stack");
    assert_null(gotrace_field_name(0));
    assert_null(gotrace_field_name(255));
    for (unsigned a = GOTRACE_FIELD_DT; a <= GOTRACE_FIELD_FILLER; a++)
        for (unsigned b = GOTRACE_FIELD_DT; b < a; b++)
            assert_string_not_equal(gotrace_field_name(a), gotrace_field_name(b));

    assert_string_equal(gotrace_status_name(GOTRACE_E_TRUNCATED), "truncated");
    for (int a = GOTRACE_E_MISUSE - 1; a <= GOTRACE_LOSSY; a++)
        for (int b = GOTRACE_E_MISUSE - 1; b < a; b++)
            assert_string_not_equal(gotrace_status_name((gotrace_status)a),
                                    gotrace_status_name((gotrace_status)b));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twelve_formats_cover_every_release),
        cmocka_unit_test(every_schema_is_consistent),
        cmocka_unit_test(a_type_knows_its_name_and_its_first_format),
        cmocka_unit_test(framing_tables_and_what_only_v1_has_are_not_ordered),
        cmocka_unit_test(a_format_gives_its_plainest_schema_or_none),
        cmocka_unit_test(fields_and_statuses_have_names_of_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
