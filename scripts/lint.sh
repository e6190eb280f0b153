#!/bin/sh
# Checks all C and C++ code with clang-format and clang-tidy, and Python with ruff, or formats it.
#
# usage: scripts/lint.sh BUILD_FOLDER | --format
#
# ANALYZER_STEPS limits how far the static analyser follows the paths of one function.
set -eu
cd -P "$(dirname "$0")/.."

code=$(find bench cli examples include python src tests viewer -name '*.[ch]' -o -name '*.cpp' | sort)
if [ "$1" = --format ]; then
    echo "$code" | xargs clang-format -i
    ruff format --quiet
    exit
fi
status=0
echo "$code" | xargs clang-format --dry-run --Werror || status=1
scripts/check-imports.sh || status=1
ruff check --quiet || status=1
ruff format --quiet --diff || status=1

built=
for file in $(echo "$code" | grep -v '\.h$'); do
    if grep -qF "\"file\": \"$PWD/$file\"" "$1/compile_commands.json"; then
        built="$built $file"
    else
        echo "$file is not part of this build, so clang-tidy cannot check it" >&2
    fi
done
tidy="clang-tidy -p $1 --quiet --extra-arg=-fno-caret-diagnostics"
for word in -Xclang -analyzer-config -Xclang "max-nodes=${ANALYZER_STEPS:-225000}"; do
    tidy="$tidy --extra-arg=$word"
done
{
    # Only the lane headers differ between vector tiers, and this file includes them all.
    [ "$(uname -m)" != x86_64 ] || for processor in x86-64-v3 x86-64-v4; do
        echo --extra-arg=-march=$processor src/cpu/lanes/map/lookup.c
    done
    ls -S $built # the largest first, so that no core waits at the end
} | xargs -L 1 -P "$(getconf _NPROCESSORS_ONLN)" $tidy || status=1
[ $status -eq 0 ] || exit 1
echo "clang-format and clang-tidy found nothing in $(echo "$built" | wc -w) source files."
