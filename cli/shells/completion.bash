# Completion of PROGRAM in bash. The program itself says what may come next.
_IDENTIFIER() {
	local line=${COMP_LINE:0:COMP_POINT} piece words=() last=-1
	line=" ${line#"${line%%"${COMP_WORDS[0]}"*}"}"
	# Bash also breaks words at = and :, so pieces with no space between are joined again.
	for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
		if [[ $line == [[:space:]]* ]]; then
			line=${line#"${line%%[![:space:]]*}"}
			last=$((last + 1))
		fi
		piece=${line:0:${#piece}}
		line=${line:${#piece}}
		words[last]=${words[last]-}${piece//[\\\"\']/}
	done

	# Only $2, the word's last piece, is replaced.
	local kept=${words[last]%"${2//[\\\"\']/}"} kind= word
	COMPREPLY=()
	{
		read -r kind
		while IFS=$'\t' read -r word _; do
			COMPREPLY+=("${word#"$kept"}")
		done
	} < <("${words[0]/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)

	# Bash would look for a file by that piece alone, and a sweep's directories have an =.
	local path=${words[last]#-*=} match
	local start=${path%"${2//[\\\"\']/}"}
	if [[ $start && ($kind == files || $kind == directories) ]]; then
		start=${start/#\~/$HOME}
		for match in "${path/#\~/$HOME}"*; do
			if [[ -d $match ]]; then
				match+=/
			elif [[ $kind == directories || ! -e $match ]]; then
				continue
			fi
			printf -v word %q "${match#"$start"}"
			COMPREPLY+=("${word#\'\'}")
		done
		[[ ${COMPREPLY[0]-} == */ ]] && kind=stems || kind=words
	fi

	# Bash 3 has no compopt, and offers files whenever there is nothing else.
	case $kind in
	stems) compopt +o default -o nospace ;;
	words) compopt +o default ;;
	directories) compopt +o default -o dirnames ;;
	esac 2>/dev/null
	return 0
}
complete -o default -F _IDENTIFIER PROGRAM
