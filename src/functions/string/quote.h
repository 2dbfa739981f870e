/* functions/string/quote.h: names and text as SQL spells them. */
#pragma once

#include "base/buffer.h"

/* In double quotes only if it needs them. */
void quote_identifier(Text name, Buffer *out);

/* With an E prefix if it holds a backslash, so that it reads the same under any setting. */
void quote_literal(Text text, Buffer *out);
