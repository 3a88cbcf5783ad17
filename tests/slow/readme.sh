#!/usr/bin/env bash
# readme.sh bookworm|trixie: the README's two commands in a fresh root, as a user with sudo, and
# then the packages in place of the checkout.
# shellcheck source=tests/slow/root.sh
source "$(dirname "$0")/root.sh"
make_root "$1"
git clone -q --bare "$(dirname "$0")/../.." "$root/srv/perfgrade.git"

in_root '
    useradd --create-home student
    echo "student ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/student
    chown -R student /srv/perfgrade.git
    runuser --login student --command "
        set -e
        git clone -q file:///srv/perfgrade.git && cd perfgrade
        scripts/example | tee ../report && grep -q \"Score: 12 / 12\" ../report
        scripts/package >/dev/null
        sudo apt-get install -y -qq --no-install-recommends ./build/package/*.deb >/dev/null
        cd && perfgrade init --lab rust-samply -o lab && perfgrade bundle lab -o autograder.zip
        cp -r lab/solution work && (cd work && cargo package -q --offline)
        perfgrade grade lab work/target/package/*.crate | grep \"Score: 12 / 12\"
        cd perfgrade && scripts/test
    "'
echo "$1: passed"
