# Input past a stated limit, even endless input, is refused within a cap on memory; and what
# happens to files while a tool has them.
# shellcheck disable=SC2016

load helpers

# refuses STATUS 'PIPELINE' 'STDERR GLOB': the status is the last command's.
refuses() {
	local cap='ulimit -v 700000'
	# Sanitizers and emulators set aside more addresses than that.
	bash -c "$cap; mr-sort --version" >/dev/null 2>&1 && [[ -z ${MR_EMULATOR-} ]] || cap=:
	fails "$1" "set +o pipefail; $cap; $2" "$3"
	no_temp_files
}

@test "an endless record is refused by every filter" {
	for tool in 'mr-map words' 'mr-map -e cat' 'mr-combine count' mr-sort 'mr-sort -m' \
		'mr-reduce count' 'mr-partition -p2'; do
		refuses 1 "$tool </dev/zero" "${tool%% *}: stdin:1: *longer than 256 MiB*"
	done
	refuses 1 '{ echo \"; yes "$(printf %4000s a,b)"; } 2>&- | mr-map --csv lines' '*256 MiB*closing quote*'
	refuses 1 'echo a | mr-map -e "cat /dev/zero 2>&-"' '*printed a line longer than 256 MiB'
}

@test "endless counters, keys and foreign counter files are refused" {
	local endless='awk "BEGIN { for (;;) print \"reporter:counter:g,\" ++n \",1\" }" 2>&-'
	refuses 1 "$endless | mr-map -e 'cat >&2'" '*mr-map: more than 10000 counters*'
	refuses 1 "$endless | mr-partition --by-key -d out" '*:100001: more than 100000 different keys*'
	refuses 2 'yes 2>&- | mr-counters show -' 'mr-counters: stdin: not a counter file*'
	refuses 2 'mr-counters show /dev/zero' 'mr-counters: /dev/zero: not a counter file*'
}

@test "huge numbers in options and data are refused" {
	refuses 2 'mr-reduce sum:1-999999' '*more than 1000 aggregates*'
	refuses 2 'mr-reduce -K 999999999 count' '*-K*from 0 to 1000000'
	refuses 2 'mr-partition -p 999999999' 'mr-partition: -p*'
	refuses 2 'mr-map --retries 101 -e cat' 'mr-map: --retries*100'
	refuses 1 'echo a | mr-map fields 999999999' '*stdin:1: missing field 999999999*'
	refuses 1 'printf "a\t1e999999999\n" | mr-reduce sum' '*stdin:1:*too long*'
}

# The reader cannot be far ahead of a pipe that nobody empties.
@test "an input that shrinks while it is read is an error" {
	for tool in 'mr-map lines' 'mr-map -j2 --split-size 1M -S 4M -e cat' 'mr-sort -m'; do
		yes 'a long enough line of text' | head -c 40000000 >in
		fails 2 "$tool in | { read -r; : >in; cat >/dev/null; }" '*in: the file shrank while*'
	done
}

@test "temporary files are private, whatever the umask" {
	[[ -d /proc/self/fd ]] || skip 'no /proc'
	mkfifo pipe
	(umask 0 && exec mr-sort -S 16K -T "$PWD/tmp" pipe >/dev/null) 3>&- &
	{
		seq 300000
		for fd in "/proc/$!/fd/"*; do
			[[ $(readlink "$fd") != "$PWD"/tmp/* ]] || stat -L -c %a "$fd"
		done >modes
	} >pipe
	wait $!
	gives 'sort -u modes' '600\n'
}
