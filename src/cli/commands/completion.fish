# Completion for azkctl. In ~/.config/fish/config.fish: azkctl completion fish | source

# Prints what may follow a command, or a command and a flag. Fails if it is neither.
function __azkctl_after
    switch $argv[1]
    # TABLE
    case '*'; return 1
    end
end

function __azkctl_offers
    set -l at azkctl
    set -l words (commandline -opc)
    for word in $words[2..]
        if not string match -q -- '-*' $word; and __azkctl_after "$at $word" >/dev/null
            set at "$at $word"
        end
    end
    set -l offers (__azkctl_after "$at $words[-1]"; or __azkctl_after $at)
    string split -n ' ' -- $offers; or __fish_complete_path (commandline -ct)
end

complete -c azkctl -f -a '(__azkctl_offers)'
