#!/bin/bash
# Runs the tests on a build that counts lines, in _build-coverage, and fails if they run less than 90% of those in src/.
# _build-coverage/coverage.txt then lists the lines of each file that did not run.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=build-aux/setup.sh
. build-aux/setup.sh

readonly BUILD=_build-coverage

install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" gcovr
# Counts that threads race on come out wrong, and some then look like lines that ran.
build_in "$BUILD" CFLAGS="-O0 --coverage -fprofile-update=atomic" LDFLAGS="--coverage -Wl,--exclude-libs,libgcov.a"
find "$BUILD" \( -name '*.gcda' -o -name '*conftest.gcno' \) -delete
WEIR_TEST_ROWS=20000 make_in "$BUILD" check
gcovr -j"$(nproc)" --filter src/ --output "$BUILD/coverage.txt" --print-summary --fail-under-line 90 "$BUILD"
