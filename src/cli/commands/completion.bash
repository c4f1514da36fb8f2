# Completion for azkctl. In ~/.bashrc: source <(azkctl completion bash)

# Prints what may follow a command, or a command and a flag. Fails if it is neither.
_azkctl_after() {
  case $1 in
    # TABLE
    *) return 1 ;;
  esac
}

_azkctl() {
  local at=azkctl word offers
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $word != -* ]] && _azkctl_after "$at $word" >/dev/null; then at="$at $word"; fi
  done
  offers=$(_azkctl_after "$at ${COMP_WORDS[COMP_CWORD - 1]}" || _azkctl_after "$at")
  COMPREPLY=()
  for word in $offers; do
    if [[ $word == "${COMP_WORDS[COMP_CWORD]}"* ]]; then COMPREPLY+=("$word"); fi
  done
}

complete -o default -F _azkctl azkctl
