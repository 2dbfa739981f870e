/* system/tables/types.c: pg_type, from the table of types. */
#include "system/routines.h"
#include "system/tables/tables.h"

uint32_t type_collation(TypeId type) {
    TypeId element = type_element(type);
    if (element == TYPE_NAME) return OID_C_COLLATION;
    return type_is_string(element) || element == TYPE_NODE_TREE ? OID_DEFAULT_COLLATION : 0;
}

static char type_alignment(TypeId type) {
    TypeId element = type_element(type);
    int length = type_info(element)->length;
    if (length == 8 || element == TYPE_TIMETZ || element == TYPE_INTERVAL || element == TYPE_RECORD ||
        element == TYPE_ANYARRAY || element == TYPE_ANYCOMPATIBLEARRAY)
        return 'd';
    if (type_is_array(type)) return 'i';
    return length == 2                                                                     ? 's'
           : length == 1 || type == TYPE_NAME || type == TYPE_UUID || type == TYPE_UNKNOWN ? 'c'
                                                                                           : 'i';
}

static bool is_vector(TypeId type) { return type == TYPE_INT2VECTOR || type == TYPE_OIDVECTOR; }

void put_type_layout(SystemRow *row, TypeId type) {
    int length = type_info(type)->length;
    row_put_int(row, "typlen", length);
    row_put_bool(row, "typbyval", length > 0 && length <= 8);
    row_put_int(row, "typalign", type_alignment(type));
    row_put_int(row, "typstorage", length != -1 || is_vector(type) ? 'p' : type == TYPE_NUMERIC ? 'm' : 'x');
    row_put_int(row, "typcollation", type_collation(type));
}

static TypeId subscripted_type(TypeId type) { return type == TYPE_NAME ? TYPE_CHAR : type_stored_element(type); }

static bool emit_type(SystemRow *row, TypeId type) {
    static const char *const routine_facts[TYPE_ROUTINE_COUNT] = {"typinput", "typoutput", "typreceive", "typsend"};
    const TypeInfo *info = type_info(type);
    bool is_pseudo = type_element(type) >= TYPE_RECORD || type == TYPE_UNKNOWN;
    row_put_int(row, "oid", info->oid);
    row_put_text(row, "typname", info->name);
    row_put_int(row, "typtype", is_pseudo ? 'p' : 'b');
    row_put_int(row, "typcategory", type == ARRAY_OF(TYPE_RECORD) ? 'P' : info->category);
    row_put_bool(row, "typispreferred", info->is_preferred);
    row_put_int(row, "typelem", type_info(subscripted_type(type))->oid);
    row_put_int(row, "typarray", info->array_oid);
    for (TypeRoutine which = 0; which < TYPE_ROUTINE_COUNT; which++)
        row_put_int(row, routine_facts[which], routine_of_type(type, which));
    put_type_layout(row, type);
    return info->oid == 0 || row_emit(row);
}

/* No value has this type, but tools that read the signatures of functions expect to find it. */
static bool emit_internal_type(SystemRow *row) {
    static const char *const absent[] = {"typelem", "typarray", "typinput", "typoutput", "typreceive", "typsend"};
    row_put_int(row, "oid", 2281);
    row_put_text(row, "typname", "internal");
    row_put_int(row, "typtype", 'p');
    row_put_int(row, "typcategory", 'P');
    row_put_bool(row, "typispreferred", false);
    for (size_t i = 0; i < COUNT_OF(absent); i++) row_put_int(row, absent[i], 0);
    put_type_layout(row, TYPE_INT8);
    return row_emit(row);
}

static bool fill_types(SystemScan *scan, Error *error) {
    for (TypeId type = TYPE_UNKNOWN; type < TYPE_ID_COUNT; type++)
        TRY(emit_type(&scan->row, type) && emit_type(&scan->row, ARRAY_OF(type)));
    return emit_internal_type(&scan->row);
}

const SystemTable type_tables[] = {
    {"pg_type", 1247,
     "oid:oid typname typnamespace:oid=11 typowner:oid=10 typlen:int2 typbyval:bool typtype:char typcategory:char "
     "typispreferred:bool typisdefined:bool=t typdelim:char=, typrelid:oid=0 typsubscript:regproc=0 typelem:oid "
     "typarray:oid typinput:regproc typoutput:regproc typreceive:regproc typsend:regproc typmodin:regproc=0 "
     "typmodout:regproc=0 typanalyze:regproc=0 typalign:char typstorage:char typnotnull:bool=f typbasetype:oid=0 "
     "typtypmod:int4=-1 typndims:int4=0 typcollation:oid typdefaultbin:pg_node_tree typdefault:text typacl:_aclitem",
     fill_types},
    {0},
};
