/* catalog/oids.c: gives each name a number when it is first seen, and never takes one back. */
#include "catalog/state.h"

enum { FIRST_OID = 16384 }; /* PostgreSQL's own objects are below this, and clients know it */

typedef struct NamedObject {
    uint32_t oid;
    ObjectKind kind;
    QualifiedName name;
} NamedObject;

/* A key is the kind's byte, then the schema and the name, each with its NUL. */
static const NamedObject *find_or_add(OidTable *table, ObjectKind kind, Text key, Error *error) {
    NamedObject *object = map_get(&table->by_name, key);
    if (object != NULL) return object;
    TRY(object = arena_alloc(&table->arena, sizeof *object, error));
    TRY(arena_copy_text(&table->arena, key, &key, error));
    const char *schema = key.data + 1;
    *object = (NamedObject){FIRST_OID + (uint32_t)table->by_number.count, kind, {schema, schema + strlen(schema) + 1}};
    TRY(list_push(&table->arena, &table->by_number, object, error));
    TRY(map_put(&table->arena, &table->by_name, key, object, error));
    return object;
}

bool catalog_oid(Catalog *catalog, ObjectKind kind, QualifiedName name, uint32_t *out, Error *error) {
    Buffer key = {0};
    buffer_append_char(&key, (char)kind);
    buffer_append(&key, name.schema, strlen(name.schema) + 1);
    buffer_append(&key, name.name, strlen(name.name) + 1);
    pthread_mutex_lock(&catalog->mutex);
    const NamedObject *object =
        buffer_check(&key, error) ? find_or_add(&catalog->oids, kind, buffer_text(&key), error) : NULL;
    pthread_mutex_unlock(&catalog->mutex);
    buffer_free(&key);
    TRY(object);
    *out = object->oid;
    return true;
}

bool catalog_object(Catalog *catalog, uint32_t oid, ObjectKind *kind, QualifiedName *name) {
    pthread_mutex_lock(&catalog->mutex);
    List objects = catalog->oids.by_number;
    const NamedObject *object =
        oid >= FIRST_OID && oid - FIRST_OID < objects.count ? objects.items[oid - FIRST_OID] : NULL;
    pthread_mutex_unlock(&catalog->mutex);
    if (object == NULL) return false;
    *kind = object->kind;
    *name = object->name;
    return true;
}
