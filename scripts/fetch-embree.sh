#!/bin/sh
# Puts Embree 4, which Debian 12 lacks, into a folder of its own, unless it is there already.
#
# usage: scripts/fetch-embree.sh FOLDER
set -eu

[ ! -e "$1/include/embree4/rtcore.h" ] || exit 0
if ! command -v micromamba >/dev/null; then
    echo "Embree 4 comes from conda-forge: install micromamba, or unpack Embree 4 into $1" >&2
    exit 1
fi
echo "Fetching Embree 4 into $1"
micromamba create --quiet --yes --prefix "$(realpath -m "$1")" --channel conda-forge 'embree=4'
