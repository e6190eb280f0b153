#!/bin/sh
# Hours of direct sun from GRASS r.sun, on one thread and at 10-minute steps. It writes them as raw
# floats, and prints the seconds that r.sun alone took.
#
# usage: grass --tmp-location SURFACE --exec grass.sh SURFACE DAY_NUMBER OUTPUT
set -eu

r.in.gdal --quiet input="$1" output=surface
g.region raster=surface
start=$(date +%s.%N)
r.sun --quiet elevation=surface day="$2" step=0.1666667 nprocs=1 insol_time=hours
end=$(date +%s.%N)
r.out.bin --quiet -f input=hours output="$3" null=nan
awk "BEGIN { print $end - $start }"
