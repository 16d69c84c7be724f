# Sourced by the other scripts. Makes the project's own environment if need be, and sets $root and $python.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}" 2>/dev/null || echo "${BASH_SOURCE[0]}")")/.." && pwd)
venv=${SRVIEWER_VENV:-$root/.venv}

find_python() {
    for candidate in ${PYTHON:-} python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$candidate" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "srviewer needs Python 3.11 to 3.14. Install one, or name it in PYTHON." >&2
    return 1
}

# install_packages PACKAGE...: with apt where that is allowed without a question; otherwise print the command.
install_packages() {
    local sudo=""
    [ "$(id -u)" = 0 ] || sudo="sudo -n"
    if ! command -v apt-get >/dev/null; then
        echo "Install your system's equivalents of these Debian packages: $*" >&2
        return 1
    fi
    if $sudo true 2>/dev/null; then
        echo "Installing $*" >&2
        $sudo apt-get update -qq >&2 || true
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null && return
    fi
    echo "Some system packages are missing. Run: sudo apt-get update && sudo apt-get install $*" >&2
    return 1
}

# need_qt_libraries [screen]: Linux alone does not get these with the Qt wheel.
need_qt_libraries() {
    [ "$(uname)" = Linux ] || return 0
    local wanted="libEGL.so.1=libegl1 libGL.so.1=libgl1 libglib-2.0.so.0=libglib2.0-0 libdbus-1.so.3=libdbus-1-3
        libfontconfig.so.1=libfontconfig1 libxkbcommon.so.0=libxkbcommon0"
    [ -z "${1:-}" ] || wanted="$wanted libxcb-cursor.so.0=libxcb-cursor0 libxcb-icccm.so.4=libxcb-icccm4
        libxcb-keysyms.so.1=libxcb-keysyms1 libxcb-shape.so.0=libxcb-shape0 libxcb-xkb.so.1=libxcb-xkb1
        libxkbcommon-x11.so.0=libxkbcommon-x11-0"
    local present missing=""
    present=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) || return 0
    for entry in $wanted; do
        [[ $present == *"${entry%=*} "* ]] || missing="$missing ${entry#*=}"
    done
    [ -d /usr/share/fonts ] || missing="$missing fonts-dejavu-core"
    [ -z "$missing" ] || install_packages $missing
}

# need_environment [EXTRAS]: installs the versions in constraints.txt, and again only when they or pyproject.toml
# have changed or the checkout has moved. An install of `dev,torch` also serves `dev`, and any serves none.
need_environment() {
    python=$venv/bin/python
    [ ! -d "$venv/Scripts" ] || python=$venv/Scripts/python
    local stamp=$venv/.installed-${1:-} state base
    state="$root $(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)"
    if [ -x "$python" ] && grep -qsxF "$state" "$stamp"*; then
        return
    fi
    echo "Setting up $venv. This is needed only once." >&2
    if ! "$python" -m pip --version >/dev/null 2>&1; then
        base=$(find_python)
        "$base" -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
        "$base" -m venv "$venv"
        [ ! -d "$venv/Scripts" ] || python=$venv/Scripts/python
    fi
    (cd "$root" && "$python" -m pip install --quiet --disable-pip-version-check \
        --constraint constraints.txt --editable ".${1:+[$1]}" >&2)
    echo "$state" >"$stamp"
}
