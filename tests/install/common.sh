# What check.sh and package.sh share. It moves to a temporary folder that holds quad.obj.

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
printf 'v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nf 1 2 3 4\n' >quad.obj

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect WORDS COMMAND...
expect() {
    words=$1
    shift
    output=$("$@") || fail "$* did not run"
    echo "$output" | tr '\n' ' ' | grep -q "$words" || fail "$* printed '$output'"
}

# finds_plugin COMMAND...: if there is one, it is the plug-in that refuses a broken volume.
finds_plugin() {
    [ -n "$(find . -name libgnomon-vdb.so)" ] || return 0
    printf ' BDV\0\0\0\0broken' >broken.vdb
    ! "$@" broken.vdb 2>errors || fail "$* took a broken volume"
    grep -q broken.vdb errors && ! grep -q 'install\|libgnomon-vdb' errors ||
        fail "$* said '$(cat errors)'"
}

# check_command GNOMON
check_command() {
    expect ray "$1" techniques
    "$1" render quad.obj --size 16x12 -o quad.npy
    [ -s quad.npy ] || fail "the command wrote no picture"
    printf '0.5,-1,0.5\n2,-1,2\n' >points.csv
    "$1" query quad.obj --light sun:toward=0,1,0 --points points.csv -o shade.csv
    expect ',0 .*,1 $' cat shade.csv
    finds_plugin "$1" info
}
