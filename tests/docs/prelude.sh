# shellcheck shell=bash
# Comes before each shell example. A server, which a reader would give a terminal, runs until the example ends.
set -eo pipefail

servers=()

stop_servers() {
    local status=$? server
    for server in "${servers[@]}"; do
        kill "$server" || status=1
        wait "$server" || [ $? -eq 143 ] || status=1 # HAProxy dies of the signal
    done
    exit "$status"
}
trap stop_servers EXIT

# start_server HOST:PORT COMMAND...
start_server() {
    env "${@:2}" &
    servers+=($!)
    until (: <"/dev/tcp/${1/://}") 2>/dev/null; do
        kill -0 $!
        sleep 0.05
    done
}

weir() {
    if [ "${1:-}" != serve ]; then
        command weir "$@"
    elif [[ $* =~ --listen[\ =]([^ ]+) ]]; then
        start_server "${BASH_REMATCH[1]}" weir "$@"
    else
        start_server "127.0.0.1:$TEST_PORT" weir "$@" --listen "127.0.0.1:$TEST_PORT"
    fi
}

# Once its configuration has passed it runs quietly, or it would warn of each gateway that stops.
haproxy() {
    command haproxy -c "$@"
    start_server "$WEIR_ADDRESS" haproxy -db -q "$@"
}

# Every path is in the test's own folder, so nothing needs root, and nothing but these may run without it.
sudo() { [[ $1 =~ ^(install|cp)$ ]] && "$@"; }

# The rest serve a build with sanitizers.
# shellcheck disable=SC2086
cc() { command cc "$@" $TEST_FLAGS; }
with_runtime() { LD_PRELOAD=$TEST_RUNTIME ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc command "$@"; }
isql() { with_runtime isql "$@"; }
