#!/bin/sh
# cargo runs rustc through this, which leaves out the flags that only suit the student's machine.
# cargo has read its configuration by now, so each spelling of a setting arrives as the same flag.
rustc=$1
shift

has() { command -v "$1" >/dev/null; }

is_usable_target() {
    case $1 in
    "$(uname -m)"-*-linux-*) [ -d "${rustc%/bin/*}/lib/rustlib/$1" ] ;;
    *) false ;;
    esac
}

is_usable_linker() {
    case ${1#/usr/bin/} in
    */*) false ;;
    cc | c++ | gcc | g++ | clang | clang++ | gcc-[0-9]* | clang-[0-9]*) has "$1" ;;
    *) false ;;
    esac
}

is_usable_link_option() {
    case $1 in
    -fuse-ld=*/* | --ld-path=* | -B*mold*) false ;;
    -fuse-ld=*) has "ld.${1#*=}" ;;
    esac
}

set -f
option='' other_system=''
for word; do
    shift
    case $word in
    --codegen) word=-C ;;
    --codegen=*) word=-C${word#*=} ;;
    esac
    case $option$word in
    -C | -Z | --target) option=$word && continue ;;
    esac
    case $option$word in
    --target*)
        case $word in *-linux-*) ;; *) other_system=yes ;; esac
        is_usable_target "$word" || word=''
        ;;
    -Clinker=* | -*linker=*/*) is_usable_linker "${word#*=}" || word='' ;;
    -Clink-arg=*) [ -z "$other_system" ] && is_usable_link_option "${word#*=}" || word='' ;;
    -Clink-args=*)
        kept=''
        for part in ${word#*=}; do
            [ -z "$other_system" ] && is_usable_link_option "$part" && kept="$kept $part"
        done
        word=${kept:+${word%%=*}=$kept}
        ;;
    -Ctarget-cpu=native | -Ctarget-cpu=apple-*) word=${word%%=*}=${PERFGRADE_CPU:-native} ;;
    -Zthreads=* | -Zshare-generics*) word='' ;;
    *) [ -n "$word" ] || set -- "$@" ${option:+"$option"} '' ;;
    esac
    [ -z "$word" ] || set -- "$@" ${option:+"$option"} "$word"
    option=''
done
exec "$rustc" "$@"
