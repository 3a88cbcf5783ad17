#!/usr/bin/env bash
# Installs perfgrade and the lab's tools on Ubuntu or Debian, as root.
#   setup.sh                      for Gradescope; also does all that is the same for every student
#   setup.sh target PUBLIC_KEY    for a target machine, which that key can then grade on
set -euo pipefail
cd "$(dirname "$0")"

lab_packages="@PACKAGES@"
rust_version="@RUST@"

install_packages() {
    export DEBIAN_FRONTEND=noninteractive
    apt-get update -qq
    # clang only recommends its sanitizers' runtime. Ubuntu 22.04 has no such package, and needs none.
    local package runtime
    for package in $lab_packages; do
        [[ $package =~ ^clang(-[0-9]+)?$ ]] || continue
        runtime=libclang-rt${BASH_REMATCH[1]}-dev
        [[ $(apt-cache show "$runtime" 2>/dev/null) != *Filename:* ]] || lab_packages+=" $runtime"
    done
    # shellcheck disable=SC2086
    apt-get install -y -qq --no-install-recommends build-essential cmake ninja-build pkg-config \
        python3 curl ca-certificates libglib2.0-dev libjansson-dev libyaml-dev libarchive-dev \
        libseccomp-dev libdw-dev libelf-dev libcmark-gfm-dev libiberty-dev git libcsv-dev \
        $lab_packages
}

install_perfgrade() {
    local build
    build=$(mktemp -d)
    cmake -S .perfgrade/source -B "$build" -G Ninja -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Release
    cmake --build "$build"
    cmake --install "$build" --prefix /usr/local --component program
    rm -rf "$build"
}

# Under /opt and not in a home folder, so that the sandbox can read it as it is.
install_rust() {
    [[ $(cargo --version 2>/dev/null) =~ ^"cargo $rust_version"[.\ ] ]] && return
    export RUSTUP_HOME=/opt/rust/rustup CARGO_HOME=/opt/rust/cargo
    curl --proto =https --silent --show-error --fail https://sh.rustup.rs |
        sh -s -- -y --no-modify-path --profile minimal --default-toolchain "$rust_version"
    local sysroot
    sysroot=$("$CARGO_HOME/bin/rustc" --print sysroot)
    ln -sf "$sysroot/bin/rustc" "$sysroot/bin/cargo" /usr/local/bin/
}

admit_key() {
    local home=/var/lib/perfgrade
    id perfgrade >/dev/null 2>&1 ||
        useradd --system --create-home --home-dir "$home" --shell /bin/sh --password '*' perfgrade
    install -d -m 700 -o perfgrade "$home" "$home/.ssh"
    local line="restrict,command=\"/usr/local/bin/perfgrade serve\" $1"
    grep -qsxF "$line" "$home/.ssh/authorized_keys" || echo "$line" >>"$home/.ssh/authorized_keys"
    runuser -u perfgrade -- /usr/local/bin/perfgrade doctor
    echo "host key: $(cut -d ' ' -f 1,2 /etc/ssh/ssh_host_ed25519_key.pub)"
}

umask 022
PATH=/usr/local/bin:$PATH
install_packages
install_perfgrade
[[ -z $rust_version ]] || install_rust
if [[ ${1:-} == target ]]; then
    admit_key "$2"
else
    perfgrade gradescope --root .. --prepare
fi
