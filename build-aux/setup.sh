# shellcheck shell=bash
# What ./quickstart and .ci/run share: the Debian packages, and building out of the tree. Run from the top folder.

# shellcheck disable=SC2034
readonly BUILD_PACKAGES=(gcc libc6-dev binutils make autoconf automake libtool pkgconf re2c lemon tzdata
    libpq-dev libsqlite3-dev libgmp-dev libxxhash-dev libpcre2-dev libssl-dev libutf8proc-dev libedit-dev
    unixodbc-dev zlib1g-dev libcurl4-openssl-dev)
# shellcheck disable=SC2034
readonly TEST_PACKAGES=(libcmocka-dev python3 python3-pexpect python3-pyodbc python3-psycopg openssl libecpg-dev
    unixodbc odbc-postgresql libsqliteodbc odbc-mariadb mariadb-server haproxy sqlsmith
    postgresql-15 libh2-java default-jre-headless)

is_installed() {
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian, so please install the equivalents of: $*"
        return
    fi
    local package missing=() as_root=(env)
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing with apt-get: ${missing[*]}"
    [ "$(id -u)" -eq 0 ] || as_root=(sudo env)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

make_in() {
    make --silent --no-print-directory -j"$(nproc)" LIBTOOLFLAGS=--silent -C "$@"
}

# configure_in FOLDER [OPTION]...
configure_in() {
    local folder=$1 top=$PWD
    shift
    [ -x configure ] || autoreconf --install >/dev/null 2> >(grep -v ' installing ' >&2)
    mkdir -p "$folder"
    [ -f "$folder/Makefile" ] || (cd "$folder" && "$(realpath --relative-to=. "$top")/configure" --quiet "$@")
}

# The lexer, the parser and the dialects, which automake makes first only for `all` and `check`.
generate_in() {
    # shellcheck disable=SC2016
    make_in "$1" --eval='.SECONDEXPANSION:' --eval='generate: $$(BUILT_SOURCES)' generate
}

# build_in FOLDER [OPTION]...
build_in() {
    echo "Building in $1"
    configure_in "$@"
    make_in "$1"
}
