#!/bin/bash
# fresh_debian.sh FOLDER [MIRROR]: tries the last commit as a new user would, in a Debian 12 root that it makes in FOLDER.
# It follows the README, then installs from a clone, from the tarball and as a package. Run it as root.
set -euo pipefail

step() {
    printf '\n==== %s (%d s)\n' "$1" "$SECONDS"
}

follow_readme() {
    step "the README"
    git clone --quiet weir.bundle clone
    (cd clone && ./quickstart && sudo make --silent -C _build-release install >/dev/null && ./quickstart test)
    # shellcheck disable=SC2046
    cc -o query clone/docs/examples/query.c $(pkg-config --cflags --libs weir)
    ./query clone/_build-release/demo/shop.db
    sudo make --silent -C clone/_build-release uninstall >/dev/null
}

install_from_clone() {
    step "installed from the clone, with the clone deleted"
    make --silent -C clone/_build-release install dist prefix="$HOME/from-clone" >/dev/null
    cp clone/_build-release/weir-*.tar.gz clone/tests/release/installed.sh .
    rm -rf clone
    ./installed.sh from-clone
}

install_from_tarball() {
    step "the tarball, without re2c, lemon and the autotools"
    sudo apt-get purge -qq -y re2c lemon autoconf automake libtool >/dev/null
    sudo apt-get install -qq -y --no-install-recommends dpkg-dev >/dev/null
    mkdir unpacked
    tar -xf weir-*.tar.gz -C unpacked --strip-components=1
    (cd unpacked && ./configure --quiet --prefix="$HOME/from-tarball" && make --silent -j"$(nproc)" install >/dev/null)
    step "make distcheck"
    make --silent -j"$(nproc)" -C unpacked distcheck | grep -vE '^(  (CC|CCLD|GEN|AR) |ok  )'
    make --silent -C unpacked deb
    mv unpacked/weir_*.deb .
    step "installed from the tarball, with the build deleted"
    rm -rf unpacked
    ./installed.sh from-tarball
}

install_package() {
    step "the package"
    sudo dpkg --install weir_*.deb
    ./installed.sh /usr
    sudo dpkg --purge weir
    local left
    left=$(sudo find /usr /etc -path /usr/local -prune -o -iname '*weir*' -print)
    [ -z "$left" ] || { echo "The package left behind: $left" && false; }
}

# The mounts and processes of the root have namespaces of their own, so none outlives it.
enter() {
    mount -t proc proc "$1/proc"
    mount -t tmpfs tmpfs "$1/dev/shm"
    mount -t devpts -o newinstance,ptmxmode=0666 devpts "$1/dev/pts"
    ln -sf pts/ptmx "$1/dev/ptmx"
    chroot "$1" runuser --login newcomer --command "./fresh_debian.sh --inside"
}

make_root() {
    [ -d "$1/usr" ] || debootstrap --variant=minbase --include=sudo,git bookworm "$@" >/dev/null
    printf '127.0.0.1 localhost %s\n' "$(hostname)" >>"$1/etc/hosts"
    chroot "$1" useradd --create-home --shell /bin/bash newcomer
    echo "newcomer ALL=(ALL) NOPASSWD: ALL" >"$1/etc/sudoers.d/newcomer"
    git -C "$(dirname "$0")" bundle create --quiet "$1/home/newcomer/weir.bundle" HEAD main
    cp "$0" "$1/home/newcomer"
}

case "${1:-}" in
--inside)
    follow_readme
    install_from_clone
    install_from_tarball
    install_package
    step "everything passed"
    ;;
--enter) enter "$2" ;;
"" | -*)
    sed -n '2,3s/^# //p' "$0" >&2
    exit 2
    ;;
*)
    root=$(realpath -m "$1")
    make_root "$root" "${@:2}"
    unshare --mount --pid --fork "$0" --enter "$root"
    ;;
esac
