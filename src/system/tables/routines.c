/* system/tables/routines.c: the catalogs of functions, operators and casts, from the registry. */
#include "system/routines.h"

#include "system/tables/tables.h"

enum { LISTS_FUNCTIONS, LISTS_AGGREGATES, LISTS_OPERATORS, LISTS_CASTS };

static int64_t oid_of(TypeId type) { return type_info(type)->oid; }

static void put_parameters(SystemRow *row, const Function *function) {
    Value types[FUNCTION_MAX_PARAMETERS], names[FUNCTION_MAX_PARAMETERS];
    size_t count = function_parameter_count(function), defaults = 0;
    for (size_t i = 0; i < count; i++) {
        Text name, default_text;
        routine_parameter_name(function, i, &name, &default_text);
        types[i] = value_int(oid_of(routine_parameter_type(function, i)));
        names[i] = value_text(name);
        defaults += default_text.data != NULL;
    }
    row_put_int(row, "pronargs", (int64_t)count);
    row_put_int(row, "pronargdefaults", (int64_t)defaults);
    row_put_int(row, "provariadic", function->flags & FUNCTION_VARIADIC ? oid_of(function->args[count - 1]) : 0);
    row_put_array(row, "proargtypes", types, count);
    row_put(row, "proargnames", value_null());
    if (function->parameters != NULL) row_put_array(row, "proargnames", names, count);
}

static bool emit_function(SystemRow *row, const Routine *routine) {
    const Function *function = routine->function;
    unsigned flags = function->flags;
    row_put_int(row, "prokind", function->aggregate != NULL ? 'a' : function->window != WINDOW_NONE ? 'w' : 'f');
    row_put_int(row, "provolatile", flags & FUNCTION_VOLATILE ? 'v' : flags & FUNCTION_STABLE ? 's' : 'i');
    row_put_bool(row, "proisstrict", function_is_strict(function) && function->aggregate == NULL);
    row_put_bool(row, "proretset", function->table != NULL);
    row_put(row, "prorows", value_float(function->table != NULL ? 1000 : 0));
    row_put_int(row, "aggkind", flags & FUNCTION_ORDERED_SET ? 'o' : 'n');
    put_parameters(row, function);
    return row_emit(row);
}

static bool emit_operator(SystemRow *row, const Function *function) {
    bool is_prefix = function_parameter_count(function) == 1;
    row_put_int(row, "oprkind", is_prefix ? 'l' : 'b');
    row_put_int(row, "oprleft", is_prefix ? 0 : oid_of(function->args[0]));
    row_put_int(row, "oprright", oid_of(function->args[!is_prefix]));
    return row_emit(row);
}

static bool emit_cast(SystemRow *row, const Routine *routine) {
    const Function *function = routine->function;
    unsigned flags = function->flags;
    bool is_relabel = function->batch == function_relabel;
    row_put_int(row, "castsource", oid_of(function->args[0]));
    row_put_int(row, "castfunc", is_relabel ? 0 : routine->oid);
    row_put_int(row, "castcontext",
                flags & FUNCTION_IMPLICIT_CAST     ? 'i'
                : flags & FUNCTION_ASSIGNMENT_CAST ? 'a'
                                                   : 'e');
    row_put_int(row, "castmethod", is_relabel ? 'b' : 'f');
    return row_emit(row);
}

static int listing_of(const Routine *routine, int wanted) {
    if (function_is_cast(routine->function)) return LISTS_CASTS;
    if (!routine_is_named(routine)) return LISTS_OPERATORS;
    return wanted == LISTS_AGGREGATES && routine->function->aggregate != NULL ? LISTS_AGGREGATES : LISTS_FUNCTIONS;
}

static bool fill_routines(SystemScan *scan, Error *error) {
    SystemRow *row = &scan->row;
    int wanted = scan->table->variant;
    List routines = {0};
    TRY(routines_list(row->environment, &row->arena, &routines, error));
    LIST_EACH (const Routine, routine, routines) {
        if (listing_of(routine, wanted) != wanted) continue;
        row_put_int(row, "oid", routine->oid);
        row_put_text(row, "name", routine->name);
        row_put_int(row, "namespace", routine->schema_oid);
        row_put_int(row, "result", oid_of(routine->function->result));
        TRY(wanted == LISTS_CASTS       ? emit_cast(row, routine)
            : wanted == LISTS_OPERATORS ? emit_operator(row, routine->function)
                                        : emit_function(row, routine));
    }
    return true;
}

const SystemTable routine_tables[] = {
    {"pg_proc", 1255,
     "oid:oid proname@name pronamespace:oid@namespace proowner:oid=10 prolang:oid=12 procost:float4=1 prorows:float4 "
     "provariadic:oid prosupport:regproc=0 prokind:char prosecdef:bool=f proleakproof:bool=f proisstrict:bool "
     "proretset:bool provolatile:char proparallel:char=s pronargs:int2 pronargdefaults:int2 prorettype:oid@result "
     "proargtypes:oidvector proallargtypes:_oid proargmodes:_char proargnames:_text proargdefaults:pg_node_tree "
     "protrftypes:_oid prosrc:text@name probin:text prosqlbody:pg_node_tree proconfig:_text proacl:_aclitem",
     fill_routines, .variant = LISTS_FUNCTIONS},
    {"pg_aggregate", 2600,
     "aggfnoid:regproc@oid aggkind:char aggnumdirectargs:int2 aggtransfn:regproc aggfinalfn:regproc "
     "aggcombinefn:regproc aggserialfn:regproc aggdeserialfn:regproc aggmtransfn:regproc aggminvtransfn:regproc "
     "aggmfinalfn:regproc aggfinalextra:bool aggmfinalextra:bool aggfinalmodify:char aggmfinalmodify:char "
     "aggsortop:oid aggtranstype:oid aggtransspace:int4 aggmtranstype:oid aggmtransspace:int4 agginitval:text "
     "aggminitval:text",
     fill_routines, .variant = LISTS_AGGREGATES},
    {"pg_operator", 2617,
     "oid:oid oprname@name oprnamespace:oid@namespace oprowner:oid=10 oprkind:char oprcanmerge:bool=f "
     "oprcanhash:bool=f oprleft:oid oprright:oid oprresult:oid@result oprcom:oid=0 oprnegate:oid=0 oprcode:regproc=0 "
     "oprrest:regproc=0 oprjoin:regproc=0",
     fill_routines, .variant = LISTS_OPERATORS},
    {"pg_cast", 2605, "oid:oid castsource:oid casttarget:oid@result castfunc:oid castcontext:char castmethod:char",
     fill_routines, .variant = LISTS_CASTS},
    {0},
};
