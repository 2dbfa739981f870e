/* functions/string/tables.h: this folder's function tables, for the registry. */
#pragma once

#include "functions/function.h"

extern const Function string_bit_functions[];
extern const Function string_bytes_functions[];
extern const Function string_cast_functions[];
extern const Function string_concat_functions[];
extern const Function string_convert_functions[];
extern const Function string_encode_functions[];
extern const Function string_format_functions[];
extern const Function string_like_functions[];
extern const Function string_normalize_functions[];
extern const Function string_quote_functions[];
extern const Function string_regex_functions[];
extern const Function string_slice_functions[];
extern const Function string_split_functions[];
extern const Function string_transform_functions[];

/* Ends with NULL. */
extern const Function *const string_function_tables[];
