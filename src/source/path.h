/* source/path.h: the paths of local files. */
#pragma once

#include "base/arena.h"

/* From the working folder. Follows no link, and the file need not exist. */
MUST_CHECK const char *path_absolute(const char *path, Arena *arena, Error *error);

/* What follows the last slash. */
const char *path_name(const char *path);

bool path_is_folder(const char *path);

/* The file's name without its folder and its extensions. */
Text path_stem(const char *path);
