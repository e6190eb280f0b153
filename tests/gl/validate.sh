#!/bin/sh
# Holds every shader to the GLSL 4.30 specification, which drivers stretch in different ways.
#
# usage: validate.sh GLSLANG_VALIDATOR SOURCE_FOLDER
set -eu
validator=$1
cd "$2/gl/shaders"

# check FILES VARIANT WIDTH FEATURES...
check() {
    files=$1
    macros="-DVARIANT=$2 -DWIDTH=$3"
    shift 3
    for feature in "$@"; do
        macros="$macros -D$feature"
    done
    # shellcheck disable=SC2086
    "$validator" -l -I../.. $macros $files || {
        echo "FAILED: $files $macros" >&2
        exit 1
    }
}

for file in tile.comp lone.comp; do
    check $file 0 0
    check $file 0 0 PLANAR
    check $file 0 0 SHORT_RAYS CUTOUTS HEIGHTS
    check $file 0 0 SOFT CUTOUTS HEIGHTS SOFTWARE
done
for filter in 1 3 4 5 6 7 8 9 10 11; do
    check lookup.comp $filter 3
done
for step in 0 1 2 3 4 5; do
    check texels.comp $step 7
done
for variant in 0 1; do
    check deep.comp $variant 0
    check volume.comp $variant 0
    check "volume.vert volume.frag" $variant 0
    check depth.vert $variant 0 HEIGHTS
    check "depth.vert depth.frag" $variant 0 CUTOUTS WRITES_DEPTH
done
