#!/bin/bash
# make-deb.sh TARBALL VERSION: builds weir_VERSION_ARCHITECTURE.deb in the current folder. `make deb` calls it.
set -euo pipefail
if ! command -v dpkg-shlibdeps >/dev/null; then
    echo "Building a .deb needs the package dpkg-dev." >&2
    exit 1
fi
umask 022
tarball=$(realpath "$1") version=$2 architecture=$(dpkg --print-architecture)
package=$PWD/weir_${version}_$architecture.deb
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/weir

cd "$work"
tar -xf "$tarball" --strip-components=1
./configure --quiet --prefix=/usr --disable-dependency-tracking
make --silent -j"$(nproc)" LIBTOOLFLAGS=--silent install-strip DESTDIR="$root" >/dev/null
find "$root" -name '*.la' -delete
strip --strip-debug "$root/usr/lib/libweir.a"
gzip -9n "$root"/usr/share/man/man1/*

# dpkg-shlibdeps runs only in what looks like a source package.
mkdir "$root/DEBIAN"
echo "Source: weir" >debian/control
libraries=$(find "$root" -type f \( -name '*.so*' -o -path '*/bin/*' \) -exec dpkg-shlibdeps -O --warnings=0 {} +)
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
cat >"$root/DEBIAN/control" <<END
Package: weir
Version: $version
Architecture: $architecture
Maintainer: The Weir developers
Section: database
Priority: optional
Installed-Size: $(du -sk "$root" | cut -f1)
Depends: ${libraries#shlibs:Depends=}, tzdata
Recommends: libodbc2, libcurl4
Description: SQL gateway that queries many databases as one
 The weir command and server, the C library, the ODBC driver and the bundled extensions.
END
dpkg-deb --root-owner-group --build "$root" "$package"
