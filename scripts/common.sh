# shellcheck shell=bash
# What the scripts share. They source it, and it leaves the working folder alone.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/build/venv
downloads=$root/build/downloads
# shellcheck disable=SC2034  # what makes a tree compile all the code; for the scripts that test and lint
everything=(-DSTARSTREAM_TESTS=ON -DSTARSTREAM_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python")

die() {
    echo "$0: $*" >&2
    exit 1
}

# step TITLE: a heading, with the time since the script began.
step() {
    printf '\n== %s [%d:%02d]\n' "$*" $((SECONDS / 60)) $((SECONDS % 60)) >&2
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "there is no sudo. As root, run: $*"
    fi
}

# packages_in SECTION...: those sections of packages.txt, a name a line.
packages_in() {
    awk -v wanted=" $* " '
        /^\[/ { on = index(wanted, " " substr($1, 2, length($1) - 2) " "); next }
        on && /^[a-z]/ { print $1 }' "$root/scripts/packages.txt"
}

# install_packages SECTION...: installs those of their packages that are missing.
install_packages() {
    local wanted installed package missing=()
    mapfile -t wanted < <(packages_in "$@")
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu; assuming that it has the likes of: ${wanted[*]}" >&2
        return
    fi
    installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
    for package in "${wanted[@]}"; do
        grep -qxF "$package" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    step "Installing ${missing[*]}"
    # One unreachable third-party source fails the update, and seldom matters to the install.
    as_root apt-get update -qq >&2 </dev/null || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends --no-remove "${missing[@]}" >&2 </dev/null
}

# unpack_package NAME FOLDER: for a package that would change the machine if it were installed.
unpack_package() (
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch"
    download() { apt-get -qq -o "APT::Sandbox::User=$(id -un)" download "$1"; }
    download "$1" || { as_root apt-get update -qq || true; download "$1"; }
    dpkg --extract ./*.deb files
    rm -rf "$2"
    mv files "$2"
)

# Puts the tools of requirements.txt in $venv, and first on the PATH.
install_python_tools() {
    if ! cmp -s "$root/scripts/requirements.txt" "$venv/requirements.txt"; then
        step "Installing Python tools in $venv"
        python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || die "the tests need Python 3.11 or later"
        python3 -m venv "$venv"
        "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$root/scripts/requirements.txt"
        cp "$root/scripts/requirements.txt" "$venv/requirements.txt"
    fi
    PATH=$venv/bin:$PATH
}

# pip would compile the libraries again, so it installs all but the module, which build/ has built.
install_python_package() {
    pip install --quiet --disable-pip-version-check --no-build-isolation --no-deps --config-settings=wheel.cmake=false "$root"
    cmake --install "$root/build" --component python \
        --prefix "$(python -c 'import site; print(site.getsitepackages()[0])')"
}

# configure TREE [CMAKE_OPTION...]: a new tree leaves the tests out unless an option asks for them.
configure() {
    local tree=$1
    shift
    if [[ ! -f $tree/build.ninja ]]; then
        cmake -S "$root" -B "$tree" -G Ninja -DSTARSTREAM_TESTS=OFF -DSTARSTREAM_DOWNLOADS="$downloads" "$@" >&2
    elif (($# > 0)); then
        cmake -S "$root" -B "$tree" --log-level=WARNING "$@" >&2
    fi
}

configure_for_windows() {
    local tree=$1
    shift
    [[ -f $tree/build.ninja ]] || set -- --toolchain "$root/cmake/windows/toolchain.cmake" "$@"
    configure "$tree" "$@"
}

# compile TREE [TARGET...]: on every core, or CMAKE_BUILD_PARALLEL_LEVEL of them.
compile() {
    local tree=$1
    shift
    ninja -C "$tree" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@" >&2
}

run_library_tests() {
    ctest --test-dir "$1" --output-on-failure --no-tests=error --parallel "$(nproc)"
}
