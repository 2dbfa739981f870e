/* extensions/constraints/constraints.h: keys that an administrator vouches for, and that nothing enforces.
 *
 * A key is stored under its table, as "key NAME". A foreign key also leaves "referenced TABLE NAME" under the table
 * that it refers to, so that it lapses when either of the two is dropped. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "weir_extension.h"

enum { MOST_KEY_COLUMNS = 32 };

typedef enum KeyKind { KEY_PRIMARY = 'p', KEY_UNIQUE = 'u', KEY_FOREIGN = 'f' } KeyKind;

typedef struct Names {
    int count;
    const char *items[MOST_KEY_COLUMNS];
} Names;

typedef struct Key {
    const char *table, *name;
    KeyKind kind;
    Names columns;
    const char *target; /* these two are a foreign key's */
    Names target_columns;
} Key;

static inline bool same(const char *a, const char *b) { return a != NULL && b != NULL && strcmp(a, b) == 0; }

/* keys.c */

/* `target` is the scan of a foreign key's target. */
void key_store(weir_context *c, const Key *key, const weir_plan *table, const weir_plan *target);
const char *key_entry_name(weir_context *c, const char *name);

/* False for a node that is certainly not the scan of a foreign key's target. */
bool key_may_refer_to(weir_context *c, const weir_plan *plan);

/* Those of one table or, with NULL, of all. The last has a NULL name. */
const Key *keys_list(weir_context *c, const weir_plan *table);

/* As SQL, with commas between them. */
const char *names_text(weir_context *c, const Names *names);

WeirRows keys_next_row;
extern const size_t keys_row_state_size;

/* commands.c */
WeirParser parse_alter_table;

/* joins.c */
WeirRule drop_redundant_join;
