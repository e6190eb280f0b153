#!/bin/sh
# Builds the Debian package, checks what it asks for, and runs the command from its files.
#
# usage: package.sh BUILD_FOLDER, with CPACK in the environment
set -eu
. "$(dirname "$0")/common.sh"

"$CPACK" --config "$1/CPackConfig.cmake" -B "$work" >log 2>&1 || fail "cpack said: $(cat log)"
dpkg-deb --extract gnomon_*.deb root
command=root/usr/bin/gnomon

needed_by() {
    [ $# -eq 0 ] || readelf -d "$@" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'
}

# lists "FIELD..." SONAME...: the fields name the package of each library that has one.
lists() {
    dpkg-deb --field gnomon_*.deb $1 | tr ', ' '\n' >listed
    shift
    printf '*/%s\n' "$@" | sort -u | xargs dpkg-query --search 2>/dev/null |
        grep "/lib/$(gcc -dumpmachine)/[^/]*$" | cut -d: -f1 >owners
    grep -qx libc6 owners || fail "no package holds $*"
    ! grep -vxFf listed owners || fail "the package does not ask for those above"
}

echo "It depends on what it links, and recommends what it opens by name"
lists Depends $(needed_by $command $(find root -name 'libgnomon*.so.*'))
lists "Depends Recommends" libc.so.6 $(strings $command | grep -x 'lib[A-Za-z]*\.so\.[0-9]*') \
    $(needed_by $(find root -name libgnomon-vdb.so))
! dpkg-deb --field gnomon_*.deb Depends | grep -E 'gdal|glfw|openvdb|-dev' ||
    fail "Depends holds too much"

echo "The command runs from it"
check_command $command
gzip --test root/usr/share/man/man1/gnomon.1.gz
