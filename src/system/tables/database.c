/* system/tables/database.c: the catalogs of the one database, its users, and the objects that it always has. */
#include "system/roles.h"
#include "system/tables/tables.h"

enum { ALL_ROLES, THOSE_THAT_LOG_IN };

static bool fill_roles(SystemScan *scan, Error *error) {
    List roles;
    TRY(roles_list(scan->inventory, &roles, error));
    LIST_EACH (const User, role, roles) {
        if (scan->table->variant == THOSE_THAT_LOG_IN && !role->can_log_in) continue;
        row_put_bool(&scan->row, "rolcanlogin", role->can_log_in);
        row_put_int(&scan->row, "oid", role->oid);
        row_put_text(&scan->row, "name", role->name);
        row_put_bool(&scan->row, "is_super", role->is_administrator);
        TRY(row_emit(&scan->row));
    }
    return true;
}

enum { ACCESS_METHODS, COLLATIONS, LANGUAGES, TABLESPACES };

/* `letter` and `locale` are for the columns that differ within a catalog. */
static const struct FixedObject {
    int catalog;
    uint32_t oid;
    const char *name;
    char letter;
    const char *locale;
} fixed_objects[] = {
    {ACCESS_METHODS, 2, "heap", 't'},
    {ACCESS_METHODS, 403, "btree", 'i'},
    {ACCESS_METHODS, 405, "hash", 'i'},
    {ACCESS_METHODS, 783, "gist", 'i'},
    {ACCESS_METHODS, 2742, "gin", 'i'},
    {ACCESS_METHODS, 3580, "brin", 'i'},
    {ACCESS_METHODS, 4000, "spgist", 'i'},
    {COLLATIONS, OID_DEFAULT_COLLATION, "default", 'd'},
    {COLLATIONS, OID_C_COLLATION, "C", 'c', "C"},
    {COLLATIONS, OID_POSIX_COLLATION, "POSIX", 'c', "POSIX"},
    {LANGUAGES, 12, "internal"},
    {LANGUAGES, 13, "c"},
    {LANGUAGES, 14, "sql"},
    {TABLESPACES, 1663, "pg_default"},
    {TABLESPACES, 1664, "pg_global"},
};

static bool fill_fixed(SystemScan *scan, Error *error) {
    for (const struct FixedObject *object = fixed_objects; object < fixed_objects + COUNT_OF(fixed_objects); object++) {
        if (object->catalog != scan->table->variant) continue;
        row_put_int(&scan->row, "oid", object->oid);
        row_put_text(&scan->row, "name", object->name);
        row_put_int(&scan->row, "letter", object->letter);
        row_put_text(&scan->row, "locale", object->locale);
        TRY(row_emit(&scan->row));
    }
    return true;
}

uint32_t access_method_oid(const char *name) {
    for (size_t i = 0; i < COUNT_OF(fixed_objects); i++) {
        if (fixed_objects[i].catalog == ACCESS_METHODS && string_equal(fixed_objects[i].name, name))
            return fixed_objects[i].oid;
    }
    return 0;
}

const SystemTable database_tables[] = {
    {"pg_database", 1262,
     "oid:oid=5 datname@database datdba:oid=10 encoding:int4=6 datlocprovider:char=c datistemplate:bool=f "
     "datallowconn:bool=t datconnlimit:int4=-1 datfrozenxid:xid=0 datminmxid:xid=0 dattablespace:oid=1663 "
     "datcollate:text=C datctype:text=C.UTF-8 daticulocale:text datcollversion:text datacl:_aclitem",
     scan_emit},
    {"pg_authid", 1260,
     "oid:oid rolname@name rolsuper:bool@is_super rolinherit:bool=t rolcreaterole:bool@is_super rolcreatedb:bool=f "
     "rolcanlogin:bool rolreplication:bool=f rolbypassrls:bool=f rolconnlimit:int4=-1 rolpassword:text "
     "rolvaliduntil:timestamptz",
     fill_roles, TABLE_FOR_ADMINISTRATORS},
    {"pg_roles", 12000,
     "rolname@name rolsuper:bool@is_super rolinherit:bool=t rolcreaterole:bool@is_super rolcreatedb:bool=f "
     "rolcanlogin:bool rolreplication:bool=f rolconnlimit:int4=-1 rolpassword:text=******** "
     "rolvaliduntil:timestamptz rolbypassrls:bool=f rolconfig:_text oid:oid",
     fill_roles, TABLE_IS_VIEW},
    {"pg_shadow", 12005,
     "usename@name usesysid:oid@oid usecreatedb:bool=f usesuper:bool@is_super userepl:bool=f usebypassrls:bool=f "
     "passwd:text valuntil:timestamptz useconfig:_text",
     fill_roles, TABLE_IS_VIEW | TABLE_FOR_ADMINISTRATORS, .variant = THOSE_THAT_LOG_IN},
    {"pg_user", 12014,
     "usename@name usesysid:oid@oid usecreatedb:bool=f usesuper:bool@is_super userepl:bool=f usebypassrls:bool=f "
     "passwd:text=******** valuntil:timestamptz useconfig:_text",
     fill_roles, TABLE_IS_VIEW, .variant = THOSE_THAT_LOG_IN},
    {"pg_am", 2601, "oid:oid amname@name amhandler:regproc=0 amtype:char@letter", fill_fixed,
     .variant = ACCESS_METHODS},
    {"pg_collation", 3456,
     "oid:oid collname@name collnamespace:oid=11 collowner:oid=10 collprovider:char@letter "
     "collisdeterministic:bool=t collencoding:int4=-1 collcollate:text@locale collctype:text@locale "
     "colliculocale:text collversion:text",
     fill_fixed, .variant = COLLATIONS},
    {"pg_language", 2612,
     "oid:oid lanname@name lanowner:oid=10 lanispl:bool=f lanpltrusted:bool=f lanplcallfoid:oid=0 laninline:oid=0 "
     "lanvalidator:oid=0 lanacl:_aclitem",
     fill_fixed, .variant = LANGUAGES},
    {"pg_tablespace", 1213, "oid:oid spcname@name spcowner:oid=10 spcacl:_aclitem spcoptions:_text", fill_fixed,
     .variant = TABLESPACES},
    {0},
};
