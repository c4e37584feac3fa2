# shellcheck shell=bash
# What the scripts and the action share.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

version() {
    sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml"
}

# Such as comgen-0.1.0-linux-x86_64.
archive_name() {
    local system machine
    case $(uname -s) in
        Linux) system=linux ;;
        Darwin) system=macos ;;
        *) system=windows ;;
    esac
    machine=$(uname -m)
    echo "comgen-$(version)-$system-${machine/arm64/aarch64}"
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum --algorithm 256 "$@"; fi
}

# Puts the Python tools of the tests, benchmarks and linters on the PATH, installing them when their list has changed.
use_python_tools() {
    local tools=$root/target/python-tools requirements=$root/scripts/requirements.txt
    if ! cmp -s "$requirements" "$tools/requirements.txt"; then
        python3 -m venv "$tools"
        "$tools/bin/pip" install --quiet --requirement "$requirements"
        cp "$requirements" "$tools"
    fi
    export PATH=$PATH:$tools/bin
}
