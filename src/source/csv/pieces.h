/* source/csv/pieces.h: parses the pieces of a big file ahead of its reader, on other threads.
 *
 * A piece runs from one line end to another, and is parsed as if a row began there. That is true if the piece before it
 * ended outside quotes. So the reader goes through them in order, and where a piece has failed, for that or any other
 * reason, it reads those bytes itself: then it knows the line, and can go on past the end to close a quote. */
#pragma once

#include "source/csv/parser.h"

typedef struct CsvPieces CsvPieces;

enum { CSV_PIECE_BYTES = 512 << 10 };

typedef struct CsvPieceFacts {
    uint64_t end;
    bool is_parsed;
    size_t lines;
    CsvEncoding encoding; /* unknown if it is all ASCII */
} CsvPieceFacts;

/* For what lies beyond the parser's input, which it cuts short. Its file is plain and surveyed. */
MUST_CHECK CsvPieces *csv_pieces_start(CsvParser *parser, Environment *environment, struct Workers *workers,
                                       Error *error);

/* Goes on to the next piece, of which there must be one. */
MUST_CHECK bool csv_pieces_next(CsvPieces *pieces, CsvPieceFacts *out, Error *error);

/* Adds the rows of that piece until the sink is full, or there are no more and `at_end` is set. */
MUST_CHECK bool csv_pieces_fill(CsvPieces *pieces, RowSink *sink, Error *error);

void csv_pieces_stop(CsvPieces *pieces); /* accepts NULL */
