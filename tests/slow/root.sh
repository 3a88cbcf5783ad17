#!/usr/bin/env bash
# Sourced by the slow tests: a fresh Debian root in $root, removed on exit. Run them as root.
# With ROOTS set to a folder, its sub-folder SUITE serves in place of a new debootstrap.
set -euo pipefail

make_root() {
    root=$(mktemp -d /var/tmp/perfgrade-root-XXXXXX)
    trap 'rm -rf --one-file-system "$root"' EXIT
    if [[ -d ${ROOTS:-/nonexistent}/$1 ]]; then
        cp -a "$ROOTS/$1/." "$root"
    else
        debootstrap --variant=minbase --include=sudo,git,ca-certificates "$1" "$root" >/dev/null
    fi
    chmod 755 "$root"
    cp /etc/hosts /etc/resolv.conf "$root/etc/"
    # Packages must start no services in here.
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
    chmod +x "$root/usr/sbin/policy-rc.d"
}

# Runs a bash script there. Its mounts and its processes end with it.
in_root() {
    # shellcheck disable=SC2016
    unshare --mount --pid --fork --kill-child bash -ec '
        mount --bind "$0" "$0"
        mount -t proc proc "$0/proc"
        mount --rbind /sys "$0/sys"
        mount --rbind /dev "$0/dev"
        mount -t tmpfs tmpfs "$0/dev/shm"
        exec chroot "$0" env -i HOME=/root LANG=C.UTF-8 PATH=/usr/local/bin:/usr/sbin:/usr/bin bash -euc "$1; exit"
    ' "$root" "$1"
}
