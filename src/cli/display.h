/* cli/display.h: how text looks on a terminal. Control characters are spelt out, so that data cannot steer it. */
#pragma once

#include "base/buffer.h"

/* The columns that one line of text takes. */
size_t display_width(Text line);

/* Appends one line as it is to be shown, and returns its width. */
size_t display_append(Buffer *buffer, Text line);

/* Cuts the first line off `*rest`, without its newline. Returns whether a newline followed it. */
bool display_next_line(Text *rest, Text *line);
