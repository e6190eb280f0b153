#!/bin/sh
# Installs a build into a temporary prefix, moves it, and uses it in every way that a user can.
#
# usage: check.sh BUILD_FOLDER LIBDIR, with CMAKE, CC and, if there is one, CXX in the environment
set -eu
. "$(dirname "$0")/common.sh"

DESTDIR='' "$CMAKE" --install "$1" --prefix "$work/first" >/dev/null
mv first prefix
lib=$work/prefix/$2
examples=$work/prefix/share/doc/gnomon/examples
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
check_command prefix/bin/gnomon

echo "The manual page has every flag and key that help has, and no fault"
if command -v man >/dev/null; then
    LC_ALL=C.UTF-8 MANWIDTH=80 man --warnings=w -M "$work/prefix/share/man" gnomon >page 2>errors
    [ ! -s errors ] || fail "man said: $(cat errors)"
    for name in $(prefix/bin/gnomon --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\).*/\1/p'); do
        prefix/bin/gnomon "$name" --help
    done | grep -oE -- '--[a-z-]+|^    [a-z_-]+=' | sort -u >words
    grep -qx -- --light words || fail "help lists no flags"
    while read -r word; do
        grep -qF -- "$word" page || fail "the manual page lacks $word"
    done <words
fi

# link_with_pkg_config MODULE SOURCE: makes the programs MODULE and MODULE-static.
link_with_pkg_config() {
    $CC -o "$1" "$2" $(pkg-config --cflags --libs "$1") -Wl,-rpath,"$lib"
    $CC -o "$1-static" "$2" \
        $(pkg-config --static --cflags --libs "$1" | sed -E 's/-l(gnomon[a-z-]*)/-l:lib\1.a/g')
}

# check_programs FOLDER SUFFIX: each program is named for the library that it links.
check_programs() {
    expect "$penumbra" "$1/gnomon$2"
    expect '2 triangles' "$1/gnomon-tools$2" quad.obj
    finds_plugin "$1/gnomon-tools$2"
    [ ! -e "$lib/libgnomon-gl.a" ] || expect 'casts rays' "$1/gnomon-gl$2"
}

echo "pkg-config links each library"
export PKG_CONFIG_PATH="$lib/pkgconfig"
link_with_pkg_config gnomon "$examples/embed.c"
link_with_pkg_config gnomon-tools "$here/count_triangles.c"
[ ! -e "$lib/libgnomon-gl.a" ] || link_with_pkg_config gnomon-gl "$here/ask_device.c"
check_programs . ''
$CC -o alone -static "$examples/embed.c" $(pkg-config --static --cflags --libs gnomon)
expect "$penumbra" ./alone
${CXX:-$CC} -o as-cxx "$here/count_triangles.c" $(pkg-config --cflags --libs gnomon-tools)
expect '2 triangles' env LD_LIBRARY_PATH="$lib" ./as-cxx quad.obj

echo "So does find_package, also in the installed examples"
for project in "$examples" "$examples/opengl" "$here"; do
    folder=cmake-$(basename "$project")
    "$CMAKE" -S "$project" -B "$folder" -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
    "$CMAKE" --build "$folder" >/dev/null
done
expect "$penumbra" cmake-examples/embed
check_programs cmake-install ''

echo "The static programs need no shared library of Gnomon's"
rm "$lib"/*.so*
check_programs . -static
check_programs cmake-install -static
