#!/usr/bin/env bash
# Completion for perfgrade, from its own --help.
_perfgrade() {
    local word=${COMP_WORDS[COMP_CWORD]} choices
    if ((COMP_CWORD == 1)); then
        choices=$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
    elif [[ $3 == --format ]]; then
        choices=$("$1" "${COMP_WORDS[1]}" --help | sed -n 's/.*--format=\([a-z|]*\).*/\1/p' | tr '|' ' ')
    elif [[ $word == -* ]]; then
        choices=$("$1" "${COMP_WORDS[1]}" --help | sed -n 's/^  \(-., \)\?\(--[a-z]*\).*/\2/p')
    else
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _perfgrade perfgrade
