#!/bin/sh
# Fuzzes the parser of each extension, by default all that tests/fuzz/samples has. What it learns
# stays in BUILD_FOLDER/corpus for the next run, and inputs that fail go to BUILD_FOLDER/findings.
#
# usage: scripts/fuzz.sh BUILD_FOLDER SECONDS_EACH [EXTENSION]...
set -eu
samples=$(cd -P "$(dirname "$0")/../tests/fuzz/samples" && pwd)
cd -P "$1"
build=$PWD seconds=$2
shift 2
# shellcheck disable=SC2046
[ $# -gt 0 ] || set -- $(for sample in "$samples"/*; do echo "${sample##*.}"; done | sort -u)

# Inputs are written among the samples, which they may name.
mkdir -p findings work
cp "$samples"/* work
cd work
status=0
for extension in "$@"; do
    corpus=$build/corpus/$extension log=$build/findings/$extension.log
    mkdir -p "$corpus"
    cp "$samples"/*."$extension" "$corpus"
    if GNOMON_FUZZ=$extension UBSAN_OPTIONS=print_stacktrace=1 "$build/tests/fuzzer" "$corpus" \
        -max_total_time="$seconds" -timeout=10 -max_len=8192 \
        -artifact_prefix="$build/findings/$extension-" >"$log" 2>&1; then
        echo "$extension: $(tail -n 1 "$log")"
    else
        echo "$extension: FAILED, see $log"
        status=1
    fi
done
exit $status
