#!/bin/bash
# installed.sh PREFIX: uses each part of an installation once, from outside it. `make installcheck` calls it.
set -uo pipefail
prefix=$(realpath "${1:?usage: installed.sh PREFIX}") examples=$prefix/share/doc/weir/examples
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 1
export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig HOME=$work ODBCINI=$work/odbc.ini ODBCSYSINI=$work
unset WEIR_EXTENSION_PATH
passed=0 failed=0

# expect TEXT FUNCTION: the function succeeds, and prints the text.
expect() {
    local output
    if output=$("$2" 2>&1) && [[ $output == *"$1"* ]]; then
        passed=$((passed + 1))
    else
        printf 'FAIL %s: expected "%s", but got:\n%s\n' "$2" "$1" "$output"
        failed=$((failed + 1))
    fi
}

use_command() {
    touch shop.db
    weir shop=shop.db --format csv -c "CREATE TABLE shop.orders (id integer, total numeric(10,2), day date);
        INSERT INTO shop.orders VALUES (1, 8, '2023-12-31'), (2, 120.5, '2024-01-01');
        SELECT sum(total) FROM shop.orders"
}

# shellcheck disable=SC2046
use_shared_library() {
    cc -o shared "$examples/query.c" $(pkg-config --cflags --libs weir) && LD_LIBRARY_PATH=$prefix/lib ./shared shop.db
}

# shellcheck disable=SC2046
use_static_library() {
    cc -o static "$examples/query.c" $(pkg-config --cflags weir) "$prefix/lib/libweir.a" \
        $(pkg-config --libs $(pkg-config --print-requires-private weir)) -lm && ./static shop.db
}

use_driver() {
    weir odbc-install --dsn shop "Sources=shop=$work/shop.db" Extensions=guard &&
        isql -b -d'|' shop <<<"SELECT max(total), min(name) FROM shop.orders, weir.extensions"
}

use_bundled_extensions() {
    weir --format csv --extension constraints --extension guard --extension skipping \
        -c "SELECT count(*) || ' loaded' FROM weir.extensions WHERE starts_with(path, '$prefix/lib/weir/')"
}

# shellcheck disable=SC2046
use_own_extension() {
    cc -shared -fPIC -o year_range.so "$examples/year_range.c" $(pkg-config --cflags weir) &&
        weir shop=shop.db --extension ./year_range.so -c "EXPLAIN SELECT id FROM shop.orders WHERE extract(year FROM day) = 2024"
}

use_man_page() {
    zcat --force "$prefix"/share/man/man1/weir.1*
}

use_completion() {
    # shellcheck source=build-aux/completion/weir
    . "$prefix/share/bash-completion/completions/weir"
    COMP_CWORD=1 COMP_WORDS=(weir --form)
    _weir weir --form weir && echo "${COMPREPLY[*]}"
}

expect 128.50 use_command
expect "order 2: 120.50" use_shared_library
expect "order 2: 120.50" use_static_library
expect "120.50|guard" use_driver
expect "3 loaded" use_bundled_extensions
expect 2025-01-01 use_own_extension
expect ".TH WEIR 1" use_man_page
expect --format use_completion
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
