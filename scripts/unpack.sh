#!/bin/sh
# Unpacks Debian packages of another architecture into a folder, unless they are there already. It
# needs no root, and leaves the system's own packages and architectures alone.
#
# usage: scripts/unpack.sh ARCHITECTURE FOLDER PACKAGE...
set -eu
architecture=$1
folder=$(realpath -m "$2")
shift 2
[ ! -d "$folder" ] || exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial cache
touch status

apt_get() {
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Dir::State::Lists="$work/lists" -o Dir::State::Status="$work/status" \
        -o Dir::Cache="$work/cache" -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)" "$@"
}

echo "Unpacking $* for $architecture into $folder"
apt_get update || true # a source other than Debian's may lack the architecture
apt_get download "$@"
for package in *.deb; do
    dpkg-deb --extract "$package" unpacked
done
mkdir -p "$(dirname "$folder")"
mv unpacked "$folder"
