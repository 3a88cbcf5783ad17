#!/usr/bin/env bash
# bundle.sh [BUILD_FOLDER]: the Rust lab's zip in a fresh Debian root, from setup.sh to results.json
# on the simulated Gradescope host. That root then becomes a target machine, through its own sshd.
# This machine's Rust is copied in, so rustup need not be within reach.
# shellcheck source=tests/slow/root.sh
source "$(dirname "$0")/root.sh"
cd "$(dirname "$0")/../.."
build=$(realpath "${1:-build/test}")
make_root bookworm
work=$root/root/work
mkdir -p "$work" "$root/autograder" "$root/opt/rust"
cp -r rubrics/rust-samply "$work/lab"
cp "$build/bin/old-kernel" "$work"
cp -a "$(rustc --print sysroot)"/{bin,lib} "$root/opt/rust"
ln -s /opt/rust/bin/{cargo,rustc} "$root/usr/local/bin/"
"$build/bin/perfgrade" bundle "$work/lab" -o "$work/autograder.zip"
unzip -q "$work/autograder.zip" -d "$root/autograder/source"

submission() {
    cp -r "$work/lab/solution" "$work/$1"
    sed -i "s|let mut total = 0.0;|$2 &|" "$work/$1/src/geom.rs"
    (cd "$work/$1" && cargo package -q --offline --no-verify)
}
submission good ""
submission wrong "let count = count + 1.0;"
submission endless "while count > 0.0 { std::hint::spin_loop() }"
submission misbehaving 'std::fs::read("/autograder/source/secret").or(std::fs::write("/autograder/results/results.json", "{}").map(\|_\| vec![])).unwrap();'

in_root 'bash /autograder/source/setup.sh >/root/setup.log 2>&1 || { tail -n 30 /root/setup.log; exit 1; }'
for expected in good:12 wrong:6 endless:6 misbehaving:6; do
    name=${expected%:*}
    rm -rf "$root"/autograder/{submission,results}
    mkdir "$root"/autograder/{submission,results}
    cp "$work/$name"/target/package/*.crate "$root/autograder/submission"
    echo '{}' >"$root/autograder/submission_metadata.json"
    in_root 'TIMEOUT_SECONDS=600 taskset -c 0 python3 -c "
import resource, subprocess
subprocess.run([\"/root/work/old-kernel\", \"/autograder/source/run_autograder\"], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f\"{used.ru_utime + used.ru_stime:.1f} s of CPU, largest process {used.ru_maxrss // 1024} MB\")"'
    grep -m 1 "^  \"score\": ${expected#*:}.0," "$root/autograder/results/results.json"
    echo "$name: as expected"
done

# shellcheck disable=SC2016
in_root '
    apt-get install -y -qq --no-install-recommends openssh-server openssh-client >/dev/null 2>&1
    cd /root/work && mkdir -p /run/sshd /root/.ssh
    ssh-keygen -q -t ed25519 -N "" -f /root/.ssh/id_ed25519
    cp /root/.ssh/id_ed25519.pub /root/.ssh/authorized_keys
    port=$(python3 -c "import socket; print(socket.create_server((\"127.0.0.1\", 0)).getsockname()[1])")
    /usr/sbin/sshd -o "ListenAddress 127.0.0.1:$port" -o UsePAM=no
    echo "[127.0.0.1]:$port $(cat /etc/ssh/ssh_host_ed25519_key.pub)" >/root/.ssh/known_hosts
    perfgrade target lab "ssh://root@127.0.0.1:$port" | tee -a lab/rubric.yaml
    perfgrade grade lab good/target/package/*.crate | tail -n 2 | tee report
    grep -q "Sandbox: landlock, seccomp" report && grep -q "Score: 12 / 12" report'
echo "bundle: passed"
