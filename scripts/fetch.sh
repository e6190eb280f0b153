#!/bin/sh
# Puts a package that Debian 12 lacks into a folder of its own, unless it is there already.
#
# usage: scripts/fetch.sh PACKAGE[=VERSION] FOLDER
set -eu

[ ! -d "$2/include" ] && [ ! -d "$2/bin" ] || exit 0
if ! command -v micromamba >/dev/null; then
    echo "$1 comes from conda-forge: install micromamba, or unpack it into $2" >&2
    exit 1
fi
echo "Fetching $1 into $2"
micromamba create --quiet --yes --prefix "$(realpath -m "$2")" --channel conda-forge "$1"
