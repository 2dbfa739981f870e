/* cli/verify.h: `weir verify`, which tests a dialect against a live source. */
#pragma once

/* Returns the exit status. */
int verify_main(int argc, char **argv);
