#!/bin/sh
# Makes a virtual environment with packages from PyPI, unless it already has these ones.
#
# usage: scripts/python-env.sh PYTHON FOLDER REQUIREMENTS...
set -eu
python=$1 folder=$2
shift 2
wanted=$(echo "$python" && cat "$@")
[ "$wanted" != "$(cat "$folder/wanted" 2>/dev/null)" ] || exit 0

"$python" -m venv --clear "$folder"
cat "$@" >"$folder/requirements.txt"
"$folder/bin/python" -m pip install --quiet --no-compile -r "$folder/requirements.txt"
echo "$wanted" >"$folder/wanted"
