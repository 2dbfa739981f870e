ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir)/src/include -Igenerated $(DEPS_CFLAGS)
# Table rows leave their trailing fields zero, and callbacks need not use every parameter.
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-missing-field-initializers -Wno-unused-parameter -Werror=implicit-function-declaration \
	-fPIC -fno-semantic-interposition $(WERROR)

# Every floor of the library, with all its symbols visible: for the command and for the tests.
# Built without libtool, which takes longer for each file than the compiler does.
noinst_LIBRARIES = libcore.a
libcore_a_SOURCES =
nodist_libcore_a_SOURCES =
ARFLAGS = cr
CORE_LIBS = $(DEPS_LIBS) -lm

bin_PROGRAMS =
lib_LTLIBRARIES =
include_HEADERS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =

include src/base/module.am
include src/types/module.am
include src/types/container/module.am
include src/types/datetime/module.am
include src/types/json/module.am
include src/types/string/module.am
include src/sql/module.am
include src/functions/module.am
include src/functions/container/module.am
include src/functions/datetime/module.am
include src/functions/formatting/module.am
include src/functions/json/module.am
include src/functions/string/module.am
include src/plan/module.am
include src/eval/module.am
include src/dialect/module.am
include src/dialect/write/module.am
include src/source/module.am
include src/source/odbc/module.am
include src/source/trino/module.am
include src/source/csv/module.am
include src/source/files/module.am
include src/source/memory/module.am
include src/catalog/module.am
include src/catalog/partitions/module.am
include src/binder/module.am
include src/binder/write/module.am
include src/optimizer/module.am
include src/optimizer/partitions/module.am
include src/exec/module.am
include src/system/module.am
include src/engine/module.am
include src/engine/partitions/module.am
include src/engine/verify/module.am
include src/engine/extension/module.am
include src/engine/offload/module.am
include src/engine/relations/module.am
include src/engine/write/module.am
include src/api/module.am
include src/wire/module.am
include src/odbc/module.am
include src/cli/module.am
include src/extensions/module.am
include tests/module.am
include tests/fuzz/module.am
include build-aux/release.am
