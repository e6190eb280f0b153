#!/bin/sh
# Installs those of the project's Debian packages that are missing.
#
# usage: scripts/setup.sh [--download] GROUP...
set -eu

packages_of() {
    case $1 in
    build)
        echo build-essential cmake ninja-build pkgconf
        # Optional: file formats.
        echo libassimp-dev libdraco-dev libjansson-dev libjpeg-dev libmeshoptimizer-dev \
            libopenexr-dev libopenvdb-dev libpng-dev libsimdjson-dev libwebp-dev zlib1g-dev
        # Optional: sun studies.
        echo liberfa-dev libgdal-dev tzdata
        # Optional: labelled pictures, the viewer and the GPU device.
        echo fonts-dejavu-core libcairo2-dev libegl-dev libepoxy-dev libglfw3-dev
        ;;
    test)
        echo assimp-testmodels gdal-bin glslang-tools libcmocka-dev libembree-dev man-db
        # A software driver, a virtual screen and a browser.
        echo libegl-mesa0 libgl1 libgl1-mesa-dri libgles2 libopengl0 xclip xdotool xvfb
        echo chromium chromium-driver python3-selenium
        echo netbase # on a bare root it writes /etc/hosts, without which Selenium finds no localhost
        ;;
    package) echo dpkg-dev file ;;
    minimal) echo clang cmake libcmocka-dev ninja-build pkgconf ;;
    aarch64) echo cmake gcc-aarch64-linux-gnu libc6-dev-arm64-cross ninja-build qemu-user ;;
    windows) echo cmake gcc-mingw-w64-x86-64-posix ninja-build ;;
    bench) echo libegl-dev libegl-mesa0 libepoxy-dev libgl1-mesa-dri ;;
    peers) echo draco gdal-bin grass-core python3-numpy python3-openvdb time ;;
    python) echo ccache git python3-dev python3-venv ;;
    lint) echo clang-format clang-tidy ;;
    fuzz) echo clang libclang-rt-dev libcmocka-dev ;;
    *)
        echo "There is no group of packages called $1." >&2
        exit 2
        ;;
    esac
}

if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here, so nothing is installed: see docs/building.md." >&2
    exit 0
fi

only_downloads=false
if [ "${1-}" = --download ]; then
    only_downloads=true
    shift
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

download() {
    apt_get install --no-install-recommends --download-only "$@" >/dev/null 2>&1
}

if $only_downloads; then
    download "$@" || true # installing tries again, and reports
    exit 0
fi
echo "Installing $*"
download "$@" || apt_get update # its lists may be absent or out of date
apt_get install --no-install-recommends "$@"
