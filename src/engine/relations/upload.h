/* engine/relations/upload.h: COPY weir.relation('hash', 'columns') FROM STDIN. */
#pragma once

#include "engine/portal.h"

/* Stores the rows only if they all arrive, fit the quota and have that hash. */
MUST_CHECK bool relation_upload(Portal *portal, const AstCopy *copy, Error *error);
