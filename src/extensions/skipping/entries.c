/* extensions/skipping/entries.c: indexes and ranges in the catalog file. A value is fields, each as LENGTH:BYTES. */
#include <stdlib.h>

#include "skipping.h"

const char *fields_pack(weir_context *c, const Fields *fields) {
    const char *text = "";
    for (int i = 0; i < fields->count && text != NULL; i++)
        text = weir_print(c, "%s%zu:%s", text, strlen(fields->items[i]), fields->items[i]);
    return text;
}

Fields fields_unpack(weir_context *c, const char *text) {
    Fields fields = {0};
    while (text != NULL && fields.count < MOST_INDEX_COLUMNS) {
        char *colon;
        size_t length = strtoul(text, &colon, 10);
        const char *item =
            *colon == ':' && length <= strlen(colon + 1) ? weir_print(c, "%.*s", (int)length, colon + 1) : NULL;
        if (item == NULL) break;
        fields.items[fields.count++] = item;
        text = colon + 1 + length;
    }
    return fields;
}

bool fields_have(const Fields *fields, const char *item) {
    for (int i = 0; i < fields->count; i++) {
        if (same(fields->items[i], item)) return true;
    }
    return false;
}

const char *range_key(weir_context *c, const char *column, const char *path) {
    return weir_print(c, "range %zu:%s %s", strlen(column), column, path);
}

enum { STAMP, NULLS, LEAST, GREATEST, RANGE_FIELDS };

void range_store(weir_context *c, const weir_plan *scan, const char *column, const WeirFile *file, Range range) {
    Fields fields = {range.least != NULL && range.greatest != NULL ? RANGE_FIELDS : LEAST,
                     {file->stamp, range.has_nulls ? "nulls" : "", range.least, range.greatest}};
    weir_store_put(c, scan, range_key(c, column, file->path), fields_pack(c, &fields));
}

bool range_find(weir_context *c, const weir_plan *scan, const char *column, const WeirFile *file, Range *out) {
    Fields fields = fields_unpack(c, weir_store_get(c, scan, range_key(c, column, file->path)));
    if ((fields.count != LEAST && fields.count != RANGE_FIELDS) || !same(fields.items[STAMP], file->stamp))
        return false;
    *out = (Range){same(fields.items[NULLS], "nulls"), fields.items[LEAST], fields.items[GREATEST]};
    return true;
}

bool column_is_indexed(weir_context *c, const weir_plan *scan, const char *column, const char *except) {
    for (const WeirEntry *entry = weir_store_list(c, scan, INDEX_PREFIX); entry->key != NULL; entry++) {
        Fields columns = fields_unpack(c, entry->value);
        if (!same(entry->key, except) && fields_have(&columns, column)) return true;
    }
    return false;
}
