#!/bin/sh
# Installs those of the project's Debian packages that are missing.
#
# usage: scripts/setup.sh [build] [bench] [peers] [lint]
set -eu

packages_of() {
    case $1 in
    build)
        echo build-essential cmake ninja-build pkgconf
        # Optional: file formats.
        echo libassimp-dev libdraco-dev libjansson-dev libjpeg-dev libmeshoptimizer-dev \
            libopenexr-dev libopenvdb-dev libpng-dev libwebp-dev zlib1g-dev
        echo liberfa-dev libgdal-dev tzdata
        # Optional: labelled pictures.
        echo fonts-dejavu-core libcairo2-dev
        # Optional: the viewer, and the examples that open a window.
        echo fonts-dejavu-core libepoxy-dev libglfw3-dev
        # Optional: the GPU device, and a software driver on which it runs anywhere.
        echo libegl-dev libegl-mesa0 libepoxy-dev libgl1-mesa-dri libopengl0
        # Optional: tests.
        echo libegl-mesa0 libgl1 libgl1-mesa-dri libgles2 xclip xdotool xvfb
        echo chromium chromium-driver python3-selenium
        echo glslang-tools libcmocka-dev libembree-dev
        ;;
    bench) echo libegl-dev libegl-mesa0 libepoxy-dev libgl1-mesa-dri ;;
    peers) echo grass-core ;;
    lint) echo clang-format clang-tidy ;;
    *)
        echo "usage: $0 [build] [bench] [peers] [lint]" >&2
        exit 2
        ;;
    esac
}

if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here, so nothing is installed: see docs/building.md." >&2
    exit 0
fi

[ $# -gt 0 ] || set -- build
wanted=$(for group in "$@"; do packages_of "$group"; done)
set --
for package in $wanted; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q ' ok installed$' ||
        set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

sudo=
if [ "$(id -u)" -ne 0 ]; then
    sudo=sudo
    if ! command -v sudo >/dev/null; then
        echo "Going on without some packages. To get them, run as root: apt-get install $*" >&2
        exit 0
    fi
fi

apt_get() {
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

echo "Installing $*"
# The download fails if apt's lists are absent or out of date.
apt_get install --no-install-recommends --download-only "$@" >/dev/null 2>&1 || apt_get update
apt_get install --no-install-recommends "$@"
