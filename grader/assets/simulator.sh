#!/bin/sh
# Compiles the valgrind tool on standard input: simulator.sh OUTPUT STATUS_WHEN_REPORTED
set -eu
for libraries in /usr/lib/x86_64-linux-gnu/valgrind /usr/lib64/valgrind /usr/lib/valgrind; do
    [ -d "$libraries" ] && break
done
cc -O2 -fno-pie -fno-stack-protector -fno-builtin -fno-strict-aliasing -I/usr/include/valgrind \
    -DVGA_amd64 -DVGO_linux -DVGP_amd64_linux -DVGPV_amd64_linux_vanilla -DREPORTED="$2" \
    -x c - -x none -o "$1.$$" -static -no-pie -nodefaultlibs -nostartfiles -u _start \
    -Wl,-S,-Ttext-segment=0x58000000,--wrap=vgModuleLocal_read_debuginfo_dwarf3 \
    "$libraries/libcoregrind-amd64-linux.a" "$libraries/libvex-amd64-linux.a" -lgcc \
    "$libraries/libgcc-sup-amd64-linux.a"
chmod 755 "$1.$$"
mv "$1.$$" "$1"
