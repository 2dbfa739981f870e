#include "source/csv/survey.h"

#include "source/csv/spelling.h"

enum { DEFAULT_SAMPLE_ROWS = 20000 };

/* What every value so far allows. The sets of readings shrink, and are empty once a value fits none. */
typedef struct Evidence {
    unsigned decimals, orders;
    unsigned needs_numeric; /* the decimal marks under which some value is no bigint */
    bool has_values, is_boolean, has_codes, has_commas;
    bool has_times, has_offsets, lacks_offsets;
} Evidence;

static bool fits_bigint(const CsvNumber *number) {
    static const char limit[] = "9223372036854775807";
    size_t sign = number->plain[0] == '-', digits = number->length - sign;
    if (!number->is_whole || digits != strlen(limit)) return number->is_whole && digits < strlen(limit);
    return memcmp(number->plain + sign, limit, digits) <= 0;
}

/* The usual case, which says nothing new. */
static bool is_short_integer(Text text) {
    if (text.length > 18 || text.data[0] == '0') return false;
    for (size_t i = 0; i < text.length; i++) TRY(ascii_is_digit(text.data[i]));
    return true;
}

static void observe_number(Evidence *evidence, Text text) {
    if (is_short_integer(text)) return;
    for (unsigned decimal = CSV_DECIMAL_POINT; decimal <= CSV_DECIMAL_COMMA; decimal <<= 1) {
        CsvNumber number;
        if ((evidence->decimals & decimal) == 0 || !csv_spell_number(text, decimal, &number)) {
            evidence->decimals &= ~decimal;
            continue;
        }
        evidence->has_codes |= number.is_code;
        if (!fits_bigint(&number)) evidence->needs_numeric |= decimal;
    }
    if (evidence->decimals == CSV_ANY_DECIMAL) evidence->has_commas |= memchr(text.data, ',', text.length) != NULL;
}

static void observe_moment(Evidence *evidence, Text text, bool is_order_stated) {
    for (unsigned order = CSV_DAY_FIRST; order <= CSV_YEAR_FIRST; order <<= 1) {
        CsvMoment moment;
        if ((evidence->orders & order) == 0 || !csv_spell_moment(text, order, is_order_stated, &moment)) {
            evidence->orders &= ~order;
            continue;
        }
        evidence->has_times |= moment.has_time;
        evidence->has_offsets |= moment.has_offset;
        evidence->lacks_offsets |= !moment.has_offset;
    }
}

static void observe_row(const CsvLayout *layout, const CsvScanner *scanner, Evidence *columns) {
    for (size_t i = 0; i < layout->column_count; i++) {
        Evidence *evidence = &columns[i];
        Text text;
        if (!csv_layout_field(layout, scanner, i, &text)) continue;
        text = csv_trim(text);
        if (text.length == 0) continue;
        evidence->has_values = true;
        evidence->is_boolean = evidence->is_boolean && csv_is_boolean(text);
        if (evidence->decimals != 0) observe_number(evidence, text);
        if (evidence->orders != 0) observe_moment(evidence, text, layout->options->date_order != 0);
    }
}

/* A malformed row is left for the reader to report, so that the rows above it can still be looked at. */
static bool observe_rows(const CsvLayout *layout, CsvScanner *scanner, Evidence *columns, double *rows, Error *error) {
    size_t limit = layout->options->sample_rows != 0 ? layout->options->sample_rows : DEFAULT_SAMPLE_ROWS;
    Error fault;
    size_t count = 0;
    for (; count < limit; count++) {
        if (!csv_scanner_next(scanner, &fault)) {
            if (error_is(&fault, "22")) break;
            *error = fault;
            return false;
        }
        if (scanner->count == 0) break;
        if (csv_layout_check_row(layout, scanner, &fault)) observe_row(layout, scanner, columns);
    }
    *rows = (double)count / csv_input_progress(&scanner->input, scanner->text.length - scanner->at);
    return true;
}

static TypeId type_of_column(const Evidence *evidence, unsigned decimals) {
    if (!evidence->has_values) return TYPE_TEXT;
    if (evidence->is_boolean) return TYPE_BOOL;
    if (evidence->decimals != 0 && !evidence->has_codes)
        return evidence->needs_numeric & decimals ? TYPE_NUMERIC : TYPE_INT8;
    if (evidence->orders == 0 || (evidence->has_offsets && evidence->lacks_offsets)) return TYPE_TEXT;
    return evidence->has_offsets ? TYPE_TIMESTAMPTZ : evidence->has_times ? TYPE_TIMESTAMP : TYPE_DATE;
}

/* A column that does not settle its own reading takes that of the others, if they agree. */
static unsigned settle(unsigned own, unsigned shared, unsigned all) {
    if (own == 0) own = all;
    return (own & shared) != 0 ? own & shared : own;
}

static void conclude(const CsvLayout *layout, Evidence start, const Evidence *columns, CsvStyle *styles) {
    unsigned decimals = start.decimals, orders = start.orders;
    for (size_t i = 0; i < layout->column_count; i++) {
        if (columns[i].decimals != 0 && !columns[i].has_codes) decimals &= columns[i].decimals;
        if (columns[i].orders != 0) orders &= columns[i].orders;
    }
    for (size_t i = 0; i < layout->column_count; i++) {
        CsvStyle *style = &styles[i];
        style->decimals = settle(columns[i].decimals, decimals, start.decimals);
        style->orders = settle(columns[i].orders, orders, start.orders);
        /* 1.234 is what it seems, except in the files of those who write decimal commas. */
        bool is_plain = !columns[i].has_commas && layout->delimiter != ';' && decimals != 0;
        if (style->decimals == CSV_ANY_DECIMAL && is_plain) style->decimals = CSV_DECIMAL_POINT;
        style->has_values = columns[i].has_values;
        style->has_unsettled_marks = style->decimals == CSV_ANY_DECIMAL && columns[i].needs_numeric != 0;
        style->type = type_of_column(&columns[i], style->decimals);
    }
}

bool csv_survey(const CsvLayout *layout, const CsvTable *declared, Arena *arena, CsvSurvey *out, Error *error) {
    const CsvOptions *options = layout->options;
    Evidence start = {.decimals = options->decimal != 0 ? options->decimal : CSV_ANY_DECIMAL,
                      .orders = options->date_order != 0 ? options->date_order : CSV_ANY_ORDER,
                      .is_boolean = true};
    Evidence *columns = arena_array(arena, layout->column_count, sizeof *columns, error);
    TRY(columns);
    TRY(out->styles = arena_array(arena, layout->column_count, sizeof *out->styles, error));
    for (size_t i = 0; declared == NULL && i < layout->column_count; i++) columns[i] = start;
    for (size_t i = 0; declared != NULL && i < declared->column_count; i++) {
        ptrdiff_t field = csv_layout_find(layout, declared->columns[i].name);
        if (field >= 0 && csv_type_has_style(declared->columns[i].type.id)) columns[field] = start;
    }
    CsvScanner scanner;
    bool is_read =
        csv_layout_open(layout, &scanner, error) && observe_rows(layout, &scanner, columns, &out->rows, error);
    csv_scanner_close(&scanner);
    if (is_read) conclude(layout, start, columns, out->styles);
    return is_read;
}
