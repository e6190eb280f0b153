#!/bin/sh
# Checks that imports point down the table of layers in docs/architecture.md, and that the front
# ends see only public headers.
set -eu
cd -P "$(dirname "$0")/.."

status=0
above=
for layer in $(sed -n 's,^| `src/\([a-z]*\)/` .*,\1,p' docs/architecture.md); do
    if [ -n "$above" ] && grep -rnE "#include \"(src/)?($above)/" "src/$layer"; then
        echo "src/$layer/ imports a layer above it." >&2
        status=1
    fi
    above="${above:+$above|}$layer"
done
for folder in src/*/; do
    if ! basename "$folder" | grep -qxE "$above"; then
        echo "$folder is not in the table of layers." >&2
        status=1
    fi
done
if grep -rnE "#include \"(\.\./)*(src/)?($above)/" cli examples include python viewer; then
    echo "A front end or a public header imports a private one." >&2
    status=1
fi
exit $status
