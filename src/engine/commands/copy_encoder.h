/* engine/commands/copy_encoder.h: rows in COPY's three formats. */
#pragma once

#include "engine/copy_options.h"
#include "plan/plan.h"

/* The caller sets the first three, and takes the bytes from `out`. */
typedef struct CopyEncoder {
    CopyOptions options;
    List outputs; /* of Output */
    Environment *environment;
    Buffer out;
    Buffer field;
    bool *always_quoted;    /* for each column */
    bool *is_never_special; /* for each column: its text can be written as it is */
    int16_t *formats;       /* for each column: the protocol's code for the form that a relayed row must have */
    bool is_special[256];   /* the bytes that need an escape, or in CSV quotes */
} CopyEncoder;

MUST_CHECK bool copy_encoder_start(CopyEncoder *encoder, Arena *arena, Error *error);
void copy_encoder_free(CopyEncoder *encoder);

/* The header and the trailer are empty where the options have none. */
void copy_encode_header(CopyEncoder *encoder);
MUST_CHECK bool copy_encode_row(CopyEncoder *encoder, const Batch *batch, size_t row, Error *error);

/* Takes the first of these DataRow messages. */
MUST_CHECK bool copy_encode_relayed_row(CopyEncoder *encoder, Text *messages, Error *error);

void copy_encode_trailer(CopyEncoder *encoder);
