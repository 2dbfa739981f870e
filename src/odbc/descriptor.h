/* odbc/descriptor.h: the records of a descriptor, and their fields. */
#pragma once

#include "odbc/odbc_strings.h"

/* Drops every record, and keeps the header. */
void descriptor_clear(Descriptor *descriptor);

/* Record `number`, counted from 1. The descriptor grows to have it, which moves the other records. */
MUST_CHECK DescriptorRecord *descriptor_reach(Descriptor *descriptor, int number, Error *error);

/* Sets the concise and verbose types, and the defaults that go with them. */
void descriptor_set_type(DescriptorRecord *record, SQLSMALLINT concise_type);

/* Adds a record that describes a column of one of Weir's types. */
MUST_CHECK DescriptorRecord *descriptor_add_column(Descriptor *descriptor, Text name, uint32_t oid, int32_t modifier,
                                                   Error *error);

/* Where the application keeps one row's value of a record. */
typedef struct Binding {
    void *data;
    SQLLEN *length, *indicator; /* may be unaligned */
} Binding;

/* The bytes from one row's value to the next, and the same for its length and indicator. */
typedef struct BindingSteps {
    SQLLEN value, length;
} BindingSteps;

BindingSteps descriptor_steps(const Descriptor *descriptor, const DescriptorRecord *record, const CType *type);

static inline void *binding_displace(void *pointer, SQLLEN offset) {
    return pointer != NULL ? (char *)pointer + offset : NULL;
}

static inline Binding binding_of_row(Binding first, BindingSteps steps, size_t row) {
    return (Binding){binding_displace(first.data, (SQLLEN)row * steps.value),
                     binding_displace(first.length, (SQLLEN)row * steps.length),
                     binding_displace(first.indicator, (SQLLEN)row * steps.length)};
}

/* `c_type` is the record's, with SQL_C_DEFAULT resolved. */
Binding descriptor_binding(const Descriptor *descriptor, const DescriptorRecord *record, SQLSMALLINT c_type,
                           size_t row);

/* A number goes to `out` in the field's own width, or if `number` is not NULL, there. */
MUST_CHECK bool descriptor_get_field(Descriptor *descriptor, Handle *caller, int record_number, int field,
                                     StringOut out, SQLLEN *number, Error *error);
MUST_CHECK bool descriptor_set_field(Descriptor *descriptor, int record_number, int field, void *value, Error *error);
