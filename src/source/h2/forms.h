/* source/h2/forms.h: between H2's text forms and Weir's values. Its binary forms are not dependable. */
#pragma once

#include "source/libpq/stream.h"

extern const LinkCodec h2_codec;
