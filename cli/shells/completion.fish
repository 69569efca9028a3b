# Completion of PROGRAM in fish. The program itself says what may come next.
function __IDENTIFIER_complete
    set -l words (commandline -opc)
    set -l token (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -e words[1]
    set -l word (string unescape -- "$token")
    set -l lines ($program __complete $words "$word" 2>/dev/null)
    switch "$lines[1]"
        case words stems
            string join \n -- $lines[2..]
        case directories
            __fish_complete_directories "$token"
        case '*'
            # Fish completes the arguments of an unknown command as files.
            complete -C "__IDENTIFIER_unknown $token"
    end
end
complete -c PROGRAM -f -a '(__IDENTIFIER_complete)'
