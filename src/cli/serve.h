/* cli/serve.h: `weir serve`. */
#pragma once

/* Its arguments start at "serve". Returns the exit status. */
int serve_main(int argc, char **argv);
