/* binder/overload.h: chooses among the functions or operators of one name, as the "Type Conversion" chapter of
 * PostgreSQL's manual lays down. */
#pragma once

#include "binder/coerce.h"

typedef struct CallSite {
    const char *name;  /* in the registry */
    List written_name; /* for messages; may be empty */
    List args;         /* of Expr, at most FUNCTION_MAX_ARGUMENTS */
    List names;        /* of char: those of the last arguments, in named notation */
    bool spreads_array, is_operator;
    int position;
} CallSite;

typedef struct Overload {
    const Function *function;
    TypeId *types; /* what each argument must become: a real type, or TYPE_ANY */
    Type result;
} Overload;

/* The one that takes the arguments as they are, or NULL. */
const Function *overload_find_exact(const Scope *scope, const CallSite *site);

/* Whether any takes the arguments, converted or not. */
bool overload_exists(const Scope *scope, const CallSite *site);

/* Reads only the arguments' types. Fails with 42883 or 42725. */
MUST_CHECK bool overload_choose(const Scope *scope, const CallSite *site, Overload *out);

/* The call, with its arguments converted, in the function's order and with its defaults. */
MUST_CHECK const Expr *overload_call(const Scope *scope, const CallSite *site, const Overload *overload);

/* Chooses, and makes the call. */
MUST_CHECK const Expr *overload_resolve(const Scope *scope, const CallSite *site);

/* What the polymorphic parameters of one call stand for. */
typedef struct Polymorphism {
    Type element;    /* anyelement's family; TYPE_UNKNOWN if no argument tells */
    Type compatible; /* anycompatible's family */
} Polymorphism;

/* False if the arguments (of Expr) contradict each other. */
bool polymorphism_infer(const Scope *scope, const TypeId *declared, List args, Polymorphism *out);

/* Replaces a polymorphic type, also in its shape. */
MUST_CHECK bool polymorphism_apply(const Scope *scope, const Polymorphism *polymorphism, Type *type);
