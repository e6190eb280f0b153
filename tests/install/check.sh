#!/bin/sh
# Installs a build into a temporary prefix, moves it, and uses it in every way that a user can.
#
# usage: check.sh BUILD_FOLDER LIBDIR, with CMAKE, CC and, if there is one, CXX in the environment
set -eu
here=$(cd "$(dirname "$0")" && pwd)
examples=$here/../../examples
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect WORDS COMMAND...
expect() {
    words=$1
    shift
    output=$("$@") || fail "$* did not run"
    echo "$output" | tr '\n' ' ' | grep -q "$words" || fail "$* printed '$output'"
}

DESTDIR='' "$CMAKE" --install "$1" --prefix "$work/first" >/dev/null
mv first prefix
lib=$work/prefix/$2
printf 'v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nf 1 2 3 4\n' >quad.obj
penumbra='sees 0.0 .* sees 0.1 .* sees 0.5 .* sees 0.9 .* sees 1.0 '

echo "The libraries define only gn_ names, and the core needs only the C library"
for name in gnomon gnomon-tools $([ ! -e "$lib/libgnomon-gl.a" ] || echo gnomon-gl); do
    nm -j -D --defined-only "$lib/lib$name.so" >>symbols
    nm -j -g --defined-only "$lib/lib$name.a" >>symbols
done
grep -qx gn_shadow_query symbols || fail "gn_shadow_query is not exported"
! grep -Ev '^gn_|^$|:$' symbols || fail "the names above are exported"
! readelf -d "$lib/libgnomon.so" | grep NEEDED | grep -Ev '\[(lib(c|m|pthread)\.so|ld-)' ||
    fail "libgnomon needs the libraries above"

echo "Each header stands alone, in C and in C++"
for header in prefix/include/gnomon/*.h; do
    $CC -std=c11 -Wall -Wextra -pedantic -Werror -Iprefix/include -fsyntax-only -x c "$header"
    [ -z "$CXX" ] ||
        $CXX -std=c++11 -Wall -Wextra -pedantic -Werror -Iprefix/include -fsyntax-only -x c++ "$header"
done

echo "The command runs from the prefix"
expect ray prefix/bin/gnomon techniques
prefix/bin/gnomon render quad.obj --size 16x12 -o quad.npy
[ -s quad.npy ] || fail "the command wrote no picture"

echo "pkg-config links both libraries, shared and static"
export PKG_CONFIG_PATH="$lib/pkgconfig"
$CC -o shared "$examples/embed.c" $(pkg-config --cflags --libs gnomon)
expect "$penumbra" env LD_LIBRARY_PATH="$lib" ./shared
$CC -o static -static "$examples/embed.c" $(pkg-config --static --cflags --libs gnomon)
expect "$penumbra" ./static
${CXX:-$CC} -o shared "$here/count_triangles.c" $(pkg-config --cflags --libs gnomon-tools)
expect '2 triangles' env LD_LIBRARY_PATH="$lib" ./shared quad.obj
$CC -o static "$here/count_triangles.c" \
    $(pkg-config --static --cflags --libs gnomon-tools | sed -E 's/-l(gnomon[a-z-]*)/-l:lib\1.a/g')
expect '2 triangles' ./static quad.obj

echo "So does find_package"
for project in "$examples" "$here"; do
    folder=cmake-$(basename "$project")
    "$CMAKE" -S "$project" -B "$folder" -Dgnomon_DIR="$lib/cmake/gnomon" >/dev/null
    "$CMAKE" --build "$folder" >/dev/null
    expect "$penumbra" "$folder/embed"
done
expect '2 triangles' cmake-install/count quad.obj
rm "$lib"/*.so*
expect "$penumbra" cmake-install/embed-static
expect '2 triangles' cmake-install/count-static quad.obj
