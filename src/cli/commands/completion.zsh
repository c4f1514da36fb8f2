#compdef azkctl
# Completion for azkctl. In ~/.zshrc, after compinit: source <(azkctl completion zsh)

# Prints what may follow a command, or a command and a flag. Fails if it is neither.
_azkctl_after() {
  case $1 in
    # TABLE
    *) return 1 ;;
  esac
}

_azkctl() {
  local at=azkctl word offers
  for word in ${words[2,CURRENT-1]}; do
    if [[ $word != -* ]] && _azkctl_after "$at $word" >/dev/null; then at="$at $word"; fi
  done
  offers=$(_azkctl_after "$at ${words[CURRENT-1]}" || _azkctl_after "$at")
  compadd -- ${=offers} || _files
}

if [[ $funcstack[1] == _azkctl ]]; then _azkctl "$@"; else compdef _azkctl azkctl; fi
