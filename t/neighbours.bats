#!/usr/bin/env bats
# What stages know of their neighbours: the links that flow draws, and combiners that do not fit.
# shellcheck disable=SC2016,SC2030,SC2031 # quoted pipelines; each test has its own MR_COUNTERS

load helpers

CERTAIN="*'mr-* took the partial results of 'mr-combine *does not fit*out was not written"
LIKELY="*'mr-reduce *' follows 'mr-combine *', so it may take*"

# misfit 'PIPELINE'
misfit() {
	printf 'k\t1\nk\t2\nk\t9\n' >in
	rm -rf d
	JOB=$1 fails 1 'mr-counters run -q -o out "$JOB"' "$CERTAIN" && [[ ! -e out && ! -e d ]]
}

# stages: the first words of flow's rows, with a slash between pipelines.
stages() {
	mr-counters flow c | awk 'NR > 1 && !/^ *[|+]/ { printf "%s ", NF ? $1 : "/" }'
}

@test "run fails when merged records reach other aggregates, by pipes, files or tasks" {
	misfit 'mr-combine sum in | mr-sort | mr-reduce sum,count,mean'
	misfit 'mr-combine sum in | { sleep 0.6; mr-reduce count; }'
	misfit 'mr-combine sum <in >a; mr-sort -o b a; mv b e; mr-reduce max <e'
	misfit 'mr-combine sum in | mr-partition -p3 -d d; mr-sort -m d | mr-reduce mean'
	misfit 'mr-combine sum in | mr-partition -p3 -d d -x mr-sort; mr-reduce -s mean d'
	misfit 'mr-map -x "mr-combine sum" lines in | mr-partition -p2 -x "mr-sort | mr-reduce mean"'
	misfit 'mr-combine sum in | mr-combine sum | mr-reduce count'
	misfit 'mr-combine sum in | mr-combine mean | mr-reduce mean'
	misfit '{ mr-combine sum in; cat in; } | mr-reduce count'
	misfit 'mr-combine sum in | mr-reduce -K2 max:2'
}

@test "a shorter key fits, and so do aggregates that repeats cannot change" {
	printf 'a\tx\t1\t5\na\ty\t2\t6\na\tx\t4\t7\n' >in
	local reducer
	for reducer in '-K2 sum' 'max:4,sum:3' '-K0 sum:3' 'distinct:2,unique:2,first:2,last:1'; do
		same "mr-counters run -q 'mr-combine -K2 sum:3,max:4 in | mr-reduce -s $reducer'" \
			"mr-reduce -s $reducer in"
	done
	for reducer in last:3 count:2 sum:4 list:1; do
		fails 1 "mr-counters run -q -o out 'mr-combine -K2 sum:3,max:4 in | mr-reduce -K2 $reducer'" \
			"$CERTAIN"
	done
}

@test "run only warns where the misfit is not certain" {
	printf 'k\t1\nk\t2\n' >in
	gives 'mr-counters run -q "mr-combine sum in | cat | mr-reduce count"' 'k\t1\n' "$LIKELY"
	gives 'mr-counters run -q "mr-combine sum in | mr-sort --head 1 | mr-reduce count"' 'k\t1\n' "$LIKELY"
	gives 'mr-counters run -q "mr-combine sum in >a; cat in >a; mr-reduce count a"' 'k\t2\n' "$LIKELY"
	gives 'mr-counters run -q "mr-combine sum in | mr-partition -p1 -x \"cat | mr-reduce count\""' \
		'k\t1\n' "$LIKELY"
	gives 'head -1 in | mr-counters run -q "mr-combine sum | mr-reduce count"' 'k\t1\n' "$LIKELY"
}

@test "a second level of aggregation is published, with a warning" {
	printf 'k\t1\nk\t2\nk\t9\n' >in
	gives 'mr-counters run -q -o o "mr-combine sum in | mr-sort | mr-reduce -K0 max:2"; cat o' \
		'12\n' "$LIKELY"
	gives 'mr-counters run -q "mr-combine sum in >a; head -2 in | mr-combine sum >b; mr-reduce min a b"' \
		'k\t3\n' "$LIKELY"
}

@test "combined records are followed through mr-map, which may move their fields" {
	printf 'k\t1\nk\t2\nk\t9\n' >in
	local mapper
	for mapper in lines 'fields 1,2'; do
		gives "mr-counters run -q 'mr-combine sum in | mr-map $mapper | mr-sort | mr-reduce mean'" \
			'k\t12\n' "$LIKELY"
	done
	gives 'mr-counters run -q "mr-combine sum in | mr-map fields 1,1,2 | mr-reduce sum:3"' 'k\t12\n'
}

@test "a reducer of other files is not suspected" {
	printf 'k\t1\nk\t2\nk\t9\n' | tee old >in
	touch -t 200001010000 old
	gives 'mr-counters run -q "mr-combine sum in >a; mr-reduce count in"' 'k\t3\n'
	gives 'mr-counters run -q "mr-combine sum in >a; mr-sort old | mr-reduce count"' 'k\t3\n'
	gives 'mr-counters run -q "mr-combine sum in | sort >a; mr-sort a | mr-reduce count"' 'k\t1\n' "$LIKELY"
}

@test "the tools are recognised as the programs of mr-streaming" {
	printf 'k\t1\nk\t2\nk\t9\n' >in
	local parts job='mr-streaming -input in -mapper cat -combiner "mr-combine sum"'
	for parts in 1 2; do
		sh -c "$job -numReduceTasks $parts -output bad$parts -reducer 'mr-reduce sum,count,mean'" 2>err
		grep -q 'may take partial results' err
		sh -c "$job -numReduceTasks $parts -output good$parts -reducer 'mr-reduce sum'" 2>err
		gives 'grep -c "partial results" err || :' '0\n'
	done
}

@test "mr.mk warns of a reducer that stands in for a combiner, and of the tools as programs" {
	printf 'k\t1\nk\t2\nk\t9\n' >in
	printf '%s\n' 'MR_INPUT = in' 'MR_OUTPUT = out' "include $ROOT/src/mr.mk" >Makefile
	local job='make -s MR_COMBINE="$C" MR_REDUCE="$R"; cat out/part-*' warning='*may take partial*'
	C='mr-reduce -s sum' R='mr-reduce mean' gives "$job" 'k\t12\n' "$warning"
	C='mr-reduce -s count' R='mr-reduce count' gives "$job" 'k\t1\n' "$warning"
	C='mr-combine -e "mr-reduce sum"' R='mr-reduce mean' gives "$job" 'k\t12\n' "$warning"
	C='mr-combine sum' R='mr-reduce -e "mr-reduce mean"' gives "$job" 'k\t12\n' "$warning"
	C='mr-reduce -s count' R='mr-reduce sum' gives "$job" 'k\t3\n'
	C='mr-combine -e "mr-reduce -K 1 sum:2"' R='mr-reduce -e "mr-reduce sum"' gives "$job" 'k\t12\n'
	C='mr-combine -e "mr-combine mean"' R='mr-reduce mean' gives "$job" 'k\t4\n'
}

@test "audit judges a counter file, less the attempts that were replaced" {
	export MR_COUNTERS=c
	printf 'k\t1\nk\t2\n' >in
	mr-combine sum in >a
	mr-counters run -q --task t 'mr-reduce count a' >/dev/null
	fails 1 'mr-counters audit' "mr-counters: 'mr-reduce count' took the partial results of*key"
	grep -Ev "^note$TAB(from|to|passes)$TAB" c >old
	gives 'mr-counters audit old' '' "$LIKELY"
	mr-counters run -q --task t 'mr-reduce sum a' >/dev/null
	gives 'mr-counters audit' ''
}

@test "mr.mk publishes nothing if the combiner does not fit, even with maps from an earlier run" {
	printf 'k\t1\nk\t2\nk\t9\n' >in
	printf '%s\n' 'MR_INPUT = in' 'MR_OUTPUT = out' 'MR_COMBINE = mr-combine sum' \
		"include $ROOT/src/mr.mk" >Makefile
	local parts refusal="*took the partial results*mr.mk: out: not written*"
	for parts in 1 3; do
		fails 2 "make -s MR_PARTS=$parts MR_REDUCE='mr-reduce sum,count,mean'" "$refusal"
		[[ ! -e out ]]
		gives "make -s MR_PARTS=$parts MR_REDUCE='mr-reduce sum'; cat out/part-*" 'k\t12\n'
		fails 2 "make -s MR_PARTS=$parts MR_REDUCE='mr-reduce mean'" "$refusal"
		gives 'cat out/part-*; rm -r out' 'k\t12\n'
	done
	cp in more
	gives "make -s MR_INPUT='in more' MR_MAP='mr-reduce count' MR_REDUCE='mr-reduce sum'; cat out/part-*" \
		'k\t6\n'
}

@test "flow follows pipes, in whatever order the stages started" {
	export MR_COUNTERS=c
	mkfifo one two
	mr-reduce sum <one >/dev/null 3>&- &
	mr-sort <two >/dev/null 3>&- &
	echo a | mr-map words >one
	printf 'a\t1\n' | mr-combine sum >two
	wait
	[[ $(stages) == 'mr-map mr-reduce / mr-combine mr-sort ' ]]
}

@test "flow guesses across another program, but not across a file" {
	export MR_COUNTERS=c
	echo a b | mr-map words | grep a | mr-sort >sorted
	printf 'a\t1\n' | mr-reduce sum >/dev/null
	[[ $(stages) == 'mr-map mr-sort / mr-reduce ' ]]
	gives 'mr-counters flow | grep -c "dropped 1 record between"' '1\n'
}

@test "a pipe's number that comes round again links nothing, and a ring ends" {
	printf '#mr-counters\t1\n' >c
	printf '\nreport\t%s\tstage\tok\t%s\t%s\t%s\nnote\tfrom\t%s\nnote\tto\t%s\nend\t%s\n' \
		1 0 10 early other pipe:1:1 1 2 9000 9010 late pipe:1:1 other 2 \
		3 20000 20010 hen pipe:1:2 pipe:1:3 3 4 20000 20010 egg pipe:1:3 pipe:1:2 4 >>c
	[[ $(stages) == 'early / late / hen egg ' ]]
}

@test "of a command, only the tool, key and aggregates are noted" {
	local job='rm -f c; mr-$TOOL --counters c -e "$E" /dev/null; grep -c secret c; grep "^note.program" c | cut -f3'
	TOOL=reduce E='T=secret cat' gives "$job || :" '0\n'
	TOOL=reduce E="T=secret ${MR_BIN:-$ROOT/bin}/mr-reduce -s -K 2 'sum:3-4,mean'" gives "$job" \
		'0\nmr-reduce -K2 sum:3-4,other\n'
	TOOL=reduce E=': mr-reduce secret,max:secret' gives "$job" '0\nmr-reduce -K1 other,max\n'
	TOOL=combine E='T=secret mr-combine min' gives "$job" '0\nmr-combine -K1 min\n'
}
