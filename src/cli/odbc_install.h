/* cli/odbc_install.h: `weir odbc-install`. */
#pragma once

int odbc_install_main(int argc, char **argv);
