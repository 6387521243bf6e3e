# mr-counters diff, and check --against.
load helpers

# add FILE GROUP,NAME N...
add() {
	local file=$1
	for (( ; $# > 1; )); do
		mr-counters add --counters "$file" "$2" "$3"
		shift 2
	done
}

@test "diff lists what changed, came or went, in each format" {
	add old g,same 1 g,up 40 g,gone 2 z,down 8
	add new g,same 1 g,up 50 g,zero 0 a,came 3 z,down 7
	gives 'mr-counters diff old new' \
		'\ta\n\t\tcame=0 -> 3 (+3)\n\tg\n\t\tgone=2 -> 0 (-2, 100%%)\n\t\tup=40 -> 50 (+10, 25%%)\n\tz\n\t\tdown=8 -> 7 (-1, 12%%)\n'
	gives 'mr-counters diff --format tsv old - <new' \
		'a\tcame\t0\t3\t3\ng\tgone\t2\t0\t-2\ng\tup\t40\t50\t10\nz\tdown\t8\t7\t-1\n'
	gives "mr-counters --format json diff old new | tr -d ' \n'" \
		'{"a":{"came":{"old":0,"new":3,"change":3}},"g":{"gone":{"old":2,"new":0,"change":-2},"up":{"old":40,"new":50,"change":10}},"z":{"down":{"old":8,"new":7,"change":-1}}}'
	gives 'mr-counters diff old old' ''
	gives 'mr-counters diff --format json old old' '{}\n'
}

@test "diff leaves out times and memory" {
	local name
	for name in 'CPU time spent (ms)' 'Physical memory (bytes) snapshot' 'Peak Map Physical memory (bytes)'; do
		add new "Map-Reduce Framework,$name" 9000000000
	done
	echo a b | mr-map --counters old words >/dev/null
	echo a b c | mr-map --counters new words >/dev/null
	gives 'mr-counters diff --format tsv old new | cut -f2-' \
		'Map output records\t2\t3\t1\nMap output bytes\t8\t12\t4\nBytes Read\t4\t6\t2\n'
}

@test "diff is exact at the ends of the range, and keeps names as text" {
	add old $'g,a\tb\e' 9223372036854775807
	add new $'g,a\tb\e' -9223372036854775808
	gives 'mr-counters diff --format tsv old new' \
		'g\ta\\tb\033\t9223372036854775807\t-9223372036854775808\t-18446744073709551615\n'
	gives 'mr-counters diff old new | cut -d= -f1' '\tg\n\t\ta\\tb\\x1b\n'
}

@test "diff needs two counter files, and warns of what they leave out" {
	add old g,n 1
	fails 2 'mr-counters diff old' '*missing the counter file NEW*'
	fails 2 'mr-counters diff old old old' "*unexpected 'old'*"
	fails 2 'mr-counters diff old absent' '*absent*'
	fails 2 'mr-counters diff - - <old' '*only one of the two*'
	fails 1 "echo a | mr-reduce --counters old sum" '*missing field*'
	gives 'mr-counters diff old old' '' '*mr-reduce sum*failed*'
}

@test "check --against takes the second counter from another file" {
	add old g,n 100 g,half 50 g,none 0
	add new g,n 90 g,only 1
	export MR_COUNTERS=new
	gives 'mr-counters check --against old n -ge 90% n' ''
	gives 'mr-counters check --against old n -eq 90%' ''
	gives 'mr-counters check --against - n -eq 180% half <old' ''
	fails 1 'mr-counters check --against old n -ge 90.01% n' \
		"*'n' is 90, but must be at least 90.01% of 'n' in old (100)"
	fails 1 'mr-counters check --against old n -ge 1% none' "*'none' in old is 0*"
	fails 1 'mr-counters check --against old only -ge 1%' "*no counter 'only' in old;*"
	fails 2 'mr-counters check --against old n -ge 90' '*the limit is a percentage*'
	fails 2 'mr-counters check --against absent n -ge 90%' '*absent*'
	fails 1 "echo a | mr-reduce --counters old sum" '*missing field*'
	fails 1 'mr-counters check --against old n -ge 90%' '*the totals of old are incomplete'
}

@test "run --check reads the file of --against before the job starts" {
	seq 10 | mr-map --counters 'last night' lines >/dev/null
	local check="--check '--against \"last night\" MAP_INPUT_RECORDS -ge 90% MAP_INPUT_RECORDS'"
	fails 1 "mr-counters run -q -o out $check 'seq 8 | mr-map lines'" '*in last night (10)*out was not written'
	gives "mr-counters run -q --counters 'last night' -o out $check 'seq 9 | mr-map lines'" ''
	same 'cat out' 'seq 9'
	fails 2 "mr-counters run --check '--against=absent n -ge 1%' 'touch ran'" '*absent*'
	[[ ! -e ran ]]
}
