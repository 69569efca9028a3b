#compdef PROGRAM
# Completion of PROGRAM in zsh. The program itself says what may come next.
_IDENTIFIER() {
	local line program=${(Q)words[1]}
	local -a lines described
	lines=("${(@f)$("${program/#\~/$HOME}" __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
	for line in "${(@)lines[2,-1]}"; do
		described+=("${${line//:/\\:}/$'\t'/:}")
	done
	compset -P '-*=' && described=("${(@)described#*=}")
	case $lines[1] in
	words) _describe PROGRAM described ;;
	stems) _describe PROGRAM described -S '' ;;
	directories) _files -/ ;;
	*) _files ;;
	esac
}

# The file is either loaded from $fpath, as the function's body, or sourced.
if [[ $funcstack[1] == _PROGRAM ]]; then
	_IDENTIFIER "$@"
else
	compdef _IDENTIFIER PROGRAM
fi
