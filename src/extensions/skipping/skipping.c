/* extensions/skipping/skipping.c: the extension's entry point, and the listing of its indexes. */
#include "skipping.h"

static int next_index(weir_context *c, void *data, void *state) {
    const WeirEntry **next = state;
    if (*next == NULL) *next = weir_store_list(c, NULL, INDEX_PREFIX);
    const WeirEntry *entry = (*next)++;
    if (entry->key == NULL) return 0;
    Fields columns = fields_unpack(c, entry->value);
    const char *list = "";
    for (int i = 0; i < columns.count; i++)
        list = weir_print(c, "%s%s%s", list, i > 0 ? ", " : "", weir_quote(c, columns.items[i], '"'));
    weir_set_text(c, 0, entry->key + strlen(INDEX_PREFIX));
    weir_set_text(c, 1, entry->table);
    weir_set_text(c, 2, list);
    return 1;
}

void weir_extension_init(weir_context *c) {
    weir_inject_parser(c, "index_commands", parse_index_command, NULL);
    weir_inject_planner_strategy(c, "skip_files", skip_files, NULL);
    weir_inject_function(c, &(WeirFunction){"minmax_indexes", .result = "name text, table_name text, columns text",
                                            .flags = WEIR_STABLE, .rows = next_index,
                                            .state_size = sizeof(const WeirEntry *)});
}
