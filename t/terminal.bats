# What a job shows on a terminal, and how it answers the keys.
# shellcheck disable=SC2016

load helpers

setup_file() {
	cc -D_GNU_SOURCE -o "$BATS_FILE_TMPDIR/terminal" "$ROOT/t/unit/terminal.c"
	export TERMINAL=$BATS_FILE_TMPDIR/terminal TERM=xterm
}

# await 'CONDITION': for up to 20 seconds.
await() {
	local tries=0
	until eval "$1"; do
		((++tries < 400)) || return
		sleep 0.05
	done
}
export -f await

# shows COLUMNS 'ERE': the job stands still, partly done, until the screen matches.
shows() {
	yes 'some words' | head -c 20000000 >in
	printf '%s\n' "$(declare -f await)" \
		"mr-map lines in | { head -c 4000000 >/dev/null; await \"grep -qE '$2' screen\" && cat >/dev/null; }" >job
	gives "\"\$TERMINAL\" $1 'mr-counters run \"bash job\"' </dev/null >screen" ''
	grep -qE "$2" screen
}

@test "a terminal shows progress, which the report replaces" {
	shows 80 'mr-map +.[#.]{16}. [0-9]+%  .* left  .* records  .*/s'
	[[ $(<screen) == *$'\r\e[KCounters: '*'Map input records=1818182'* ]]
}

@test "the progress line fits a narrow terminal" {
	shows 20 'mr-map'
	gives "tr '\r' '\n' <screen | awk '/mr-map/ { print length - 3; exit }'" '19\n'
}

@test "Ctrl-C ends the job and keeps the old output" {
	echo old >out
	export JOB='echo new; echo $$ >pid; sleep 30'
	fails 130 '{ await "[[ -s pid ]]"; printf "\3"; } | "$TERMINAL" 80 "exec mr-counters run -o out \"\$JOB\""' ''
	gives 'cat out' 'old\n'
	await '! kill -0 "$(<pid)" 2>/dev/null'
	no_temp_files
}

@test "a command may ask a question on the terminal" {
	export JOB='read -r answer </dev/tty; echo "got $answer"'
	gives 'echo yes | "$TERMINAL" 80 "mr-counters run -q -o out \"\$JOB\"" >screen; cat out' 'got yes\n'
}

@test "suspending a tool suspends its program too" {
	mkfifo go
	echo a | mr-map -e 'echo $$ >pid; read -r line <go; cat' >out 3>&- &
	await '[[ -s pid ]]'
	kill -TSTP $!
	await "[[ \$(ps -o stat= -p $!) == T* ]]"
	await '[[ $(ps -o stat= -p "$(<pid)") == T* ]]'
	kill -CONT $!
	echo >go
	wait $!
	gives 'cat out' 'a\n'
}

@test "mr-format fits a table and bars to the terminal, but not to a pipe from it" {
	printf 'abcdefghijklmnopqrstuvwxyz\t1\n' >in
	gives '"$TERMINAL" 21 "mr-format table in; mr-format bars in; mr-format table in | cat" </dev/null' \
		'abcdefgh...tuvwxyz  1\r\nabc...xyz  1  #######\r\nabcdefghijklmnopqrstuvwxyz  1\r\n'
}
