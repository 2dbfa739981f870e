#!/bin/bash
# Builds the library with ThreadSanitizer in _build-threads, and runs tests/unit/api_threads.c and a short soak on it.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=build-aux/setup.sh
. build-aux/setup.sh

install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
configure_in _build-threads CFLAGS="-O0 -g1 -fsanitize=thread" LDFLAGS=-fsanitize=thread
generate_in _build-threads
make_in _build-threads weir tests/unit/api_threads
/usr/bin/python3 -B tests/harness/suite.py _build-threads tests/unit/api_threads.c
tests/faults/soak.py _build-threads/weir --seconds 20
