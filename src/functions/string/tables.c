#include "functions/string/tables.h"

const Function *const string_function_tables[] = {
    string_bit_functions,    string_bytes_functions,     string_cast_functions,
    string_concat_functions, string_convert_functions,   string_encode_functions,
    string_format_functions, string_like_functions,      string_normalize_functions,
    string_quote_functions,  string_regex_functions,     string_slice_functions,
    string_split_functions,  string_transform_functions, NULL,
};
