AC_INIT([Weir], [0.1.0], [], [weir])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_SRCDIR([src/base/arena.c])
AM_INIT_AUTOMAKE([foreign subdir-objects no-define -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
# libweir.a has a rule of its own, which hides its internal names.
LT_INIT([disable-static])
AC_CHECK_TOOL([OBJCOPY], [objcopy])

dnl A tarball carries what these two make.
AC_CHECK_PROG([RE2C], [re2c], [re2c])
AC_CHECK_PROG([LEMON], [lemon], [lemon])
AS_IF([test ! -d "$srcdir/grammar/shipped" && { test -z "$RE2C" || test -z "$LEMON"; }],
      [AC_MSG_ERROR([building from git needs re2c and lemon; ./quickstart installs them])])

AC_SUBST([WEIR_REQUIRES], ["libpq sqlite3 gmp libxxhash libpcre2-8 libutf8proc libssl libcrypto zlib"])
PKG_CHECK_MODULES([DEPS], [$WEIR_REQUIRES])
PKG_CHECK_MODULES([EDIT], [libedit])
dnl Only its headers: the library is loaded at run time.
AC_CHECK_HEADER([sqlext.h], [], [AC_MSG_ERROR([the headers of unixODBC are missing; ./quickstart installs them])])
dnl Likewise, and optional.
AC_CHECK_HEADERS([curl/curl.h], [], [AC_MSG_WARN([the headers of libcurl are missing, so there will be no Trino sources])])
PKG_INSTALLDIR

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile weir.pc:build-aux/weir.pc.in])
AC_OUTPUT
