# mr-counters show, get and add, and the rules by which reports count.
# shellcheck disable=SC2016,SC2030,SC2031 # quoted pipelines; each test has its own MR_COUNTERS
load helpers

# report ID KIND STATE [N [TASK]]: appends to $MR_COUNTERS a report that adds N to g,n.
# A task also counts as launched. $AT is its time.
report() {
	[[ -s $MR_COUNTERS ]] || printf '#mr-counters\t1\n' >"$MR_COUNTERS"
	{
		printf '\nreport\t%s\t%s\t%s\t1\t%s\tjob %s\n' "$1" "$2" "$3" "${AT-1}" "$1"
		printf 'count\tg\tn\t%s\n' "${4-0}"
		[[ $2 != task ]] || printf 'count\tJob Counters\tLaunched map tasks\t1\n'
		[[ -z ${5-} ]] || printf 'note\ttask\t%s\n' "$5"
		printf 'end\t%s\n' "$1"
	} >>"$MR_COUNTERS"
}

# total N ['STDERR GLOB']: show has that for g,n.
total() {
	gives "mr-counters --format tsv | sed -n 's/^g${TAB}n$TAB//p'" "$1\n" "${2-}"
}

@test "a version 1 file shows in Hadoop's layout" {
	cp "$FIXTURES/counters-v1" c
	cp "$FIXTURES/counters-v1.report" wanted
	same 'mr-counters show c' 'cat wanted'
	same 'mr-counters c' 'cat wanted'
	same 'MR_COUNTERS=c mr-counters' 'cat wanted'
	same 'cat c | mr-counters show -' 'cat wanted'
	same 'MR_COUNTERS=other mr-counters --counters c show' 'cat wanted'
	same 'mr-counters show --counters c' 'cat wanted'
	same 'mr-counters show c c' 'cat wanted'
	same 'cat c c | mr-counters -' 'cat wanted'
}

@test "a version 1 file with every note gives the same views" {
	cp "$FIXTURES"/counters-v1-notes* .
	same 'mr-counters flow counters-v1-notes' 'cat counters-v1-notes.flow'
	gives 'mr-counters tasks counters-v1-notes | grep -c halfway' '1\n'
	gives 'mr-counters add --counters counters-v1-notes g,n 1' ''
	MR_COUNTERS=counters-v1-notes counts g,n 6 'Bad Records,' 1
}

@test "get takes full names, unique names, constants and groups" {
	export MR_COUNTERS=$FIXTURES/counters-v1
	counts 'Map-Reduce Framework,Map input records' 10 'Map input records' 10 \
		MAP_INPUT_RECORDS 10 'Job Counters ,Failed map tasks' 1 'Job Counters,' 4 \
		'Bad Records,' 2 'No match' 0 'Empty lines' 0 none 0 $'tab\there' -3
	fails 1 'mr-counters get "map imput records"' "*near names: *,Map input records'"
	fails 1 'mr-counters get nothing,' "*no counter 'nothing,'*"
	gives 'mr-counters get --default -7 nothing' '-7\n'
	gives 'mr-counters get --default 7 none' '0\n'
}

@test "an ambiguous name lists the candidates" {
	export MR_COUNTERS=c
	mr-counters add a,n
	mr-counters add b,n 2
	mr-counters add 'b,x,y' 4
	fails 1 'mr-counters get n' "*ambiguous*'a,n', 'b,n'"
	fails 1 'mr-counters get --default 0 n' '*ambiguous*'
	counts a,n 1 x,y 4 b, 6 'Bad Records,' 0
	gives 'mr-counters --format tsv' 'a\tn\t1\nb\tn\t2\nb\tx,y\t4\n'
}

@test "wrong usage and missing files" {
	fails 2 'mr-counters' '*no counter file is named*'
	fails 2 'mr-counters shwo' '*shwo: no such command or file*'
	fails 2 'mr-counters show gone' '*gone*No such file*'
	fails 2 'mr-counters get --counters gone n' '*gone*No such file*'
	gives 'mr-counters get --counters gone --default 3 n' '3\n'
	fails 2 'mr-counters get Map input records' "*unexpected 'input'*"
	fails 2 'mr-counters --format xml' '*not text, tsv or json'
	fails 2 'mr-counters --format tsv get n' '*only --counters*'
	fails 2 'mr-counters add n' '*not GROUP,NAME'
	fails 2 'mr-counters add g,n 1.5' '*not a whole number*'
	fails 2 'mr-counters add g,n 9223372036854775808' '*not a whole number*'
	gives 'mr-counters add g,n; ls' 'tmp\n'
}

@test "other files are refused, untouched" {
	printf 'notes\n' >other
	printf '#mr-counters\t2\n' >newer
	fails 2 'mr-counters add --counters other g,n' '*not a counter file*'
	fails 2 'mr-counters add --counters newer g,n' '*version 2*'
	fails 2 'mr-counters show - <other' '*not a counter file*'
	fails 2 'mr-counters show newer' '*version 2*'
	gives 'cat other newer' 'notes\n#mr-counters\t2\n'
}

@test "names hold any text" {
	export MR_COUNTERS=c
	mr-counters add $'"g\\,a\tb\nc\e\xff\xc3\xa9' -2
	counts $'a\tb\nc\e\xff\xc3\xa9' -2
	gives 'mr-counters' 'Counters: 1\n\t"g\\\n\t\ta\\tb\\nc\\x1b\xff\xc3\xa9=-2\n'
	gives 'mr-counters --format tsv' '"g\\\\\ta\\tb\\nc\e\xff\xc3\xa9\t-2\n'
	gives 'mr-counters --format json | tr -d " \n"' \
		'{"\\"g\\\\":{"a\\u0009b\\u000ac\\u001b\\\\xff\xc3\xa9":-2}}'
	gives 'mr-counters --format json /dev/null' '{}\n'
}

@test "overflow is refused by add, and an error when reading" {
	export MR_COUNTERS=c
	mr-counters add g,n 9223372036854775807
	fails 1 'mr-counters add g,n' '*overflows*unchanged'
	mr-counters add g,n -5
	mr-counters add g,n 5
	counts g,n 9223372036854775807
	mr-counters add g,low -9223372036854775808
	fails 1 'mr-counters add g,low -1' '*overflows*'
	report a stage ok 9
	fails 1 'mr-counters get g,n' '*overflows*'
	fails 1 'mr-counters' '*overflows*'
	mr-counters add g,n -10
	counts g,n 9223372036854775806
}

@test "add inside a streaming task uses stderr" {
	gives 'mapreduce_task_id=t MR_COUNTERS=c mr-counters add g,n 4; ls' 'tmp\n' \
		'reporter:counter:g,n,4'
}

@test "64 writers at once" {
	export MR_COUNTERS=c
	gives 'for i in {1..64}; do mr-counters add g,n $i & done; wait' ''
	total 2080
}

@test "only what ended well counts, and the topmost problem is named" {
	export MR_COUNTERS=c
	report a/1 stage ok 1
	report a run ok
	report absent/1 stage pipe 2
	total 3
	report b/1 stage failed 10
	report b/2 stage ok 20
	report b run failed
	total 3 "mr-counters: run 'job b' failed; its counts are left out"
	gives 'mr-counters get g,n' '3\n' "mr-counters: run 'job b' failed; its counts are left out"
	report a/1 stage failed 1
	report d stage running 40
	total 2 "*'job a/1' failed*'job b' failed*'job d' died*"
}

@test "a stage that runs is told from one that died" {
	export MR_COUNTERS=c
	mkfifo pipe
	mr-sort <pipe 3>&- &
	exec 5>pipe
	until grep -q '^end' c 2>/dev/null; do sleep 0.01; done
	gives 'mr-counters >/dev/null' '' "*'mr-sort' is still running*"
	kill -9 $!
	wait $! || true
	gives 'mr-counters >/dev/null' '' "*'mr-sort' died*"
}

@test "the last good attempt of a task replaces earlier ones" {
	export MR_COUNTERS=c
	report a run ok 1 x
	report b run failed 2 x
	report c run running 4 x
	report u/d run ok 8 x
	report u run ok
	report e run ok 16 y
	report e/1 run ok 32 x
	total 56
	report v/f run ok 64 x
	report v run failed
	report g run failed 128 y
	total 56 "*run 'job v' failed*task 'y' failed*"
}

# Through a pipe, nobody can tell that a running attempt has died.
@test "an attempt that still runs is not replaced" {
	export MR_COUNTERS=c
	report a run running 1 x
	report b run ok 2 x
	gives 'cat c | mr-counters tasks - | grep -c running' '1\n'
}

@test "an attempt inside a replaced one replaces nothing" {
	export MR_COUNTERS=c
	report b/1 run ok 1 inner
	report a/1 run ok 2 inner
	report a run ok 0 outer
	report b run ok 0 outer
	total 1
}

@test "between files the later attempt wins" {
	MR_COUNTERS=new AT=9 report a run ok 1 x
	MR_COUNTERS=old AT=5 report b run ok 2 x
	MR_COUNTERS=old AT=5 report a run running 0 x
	gives 'mr-counters --format tsv new old' 'g\tn\t1\n'
	gives 'mr-counters --format tsv old new' 'g\tn\t1\n'
}

@test "retries count as launched and failed until their run is replaced" {
	export MR_COUNTERS=c
	report a/s/1 task failed 1 m0
	report a/s/2 task ok 2 m0
	report a/t/1 task ok 4 m0
	report a run ok 0 x
	total 6
	counts 'Launched map tasks' 3 'Failed map tasks' 1 'Failed reduce tasks' 0
	report b/s/1 task ok 8 m0
	report b run ok 0 x
	counts g,n 8 'Launched map tasks' 1 'Failed map tasks' 0
}

@test "what a closed pipe stopped is no problem" {
	export MR_COUNTERS=c
	report s/1 task ok 1 m0
	report s/2 task running 2 m1
	report s/2/a stage ok 4
	report s/1/a stage failed 8
	report s stage pipe 16
	total 17
	counts 'Launched map tasks' 2 'Failed map tasks' 0
}

@test "torn reports and unknown lines harm nobody" {
	export MR_COUNTERS=c
	report a stage ok 1
	printf '\nreport\tb\tstage\tok\t1\t1\tb\ncount\tg\tn\t2\nend\ta\n#mr-counters\t1\nnew\tline\n' >>c
	report d stage ok 4
	total 5
	printf '\nreport\tr\trun\trunning\t1\t1\tr\ncount\tg\tn\t8x\nnd\tr\n' >>c
	report r/1 stage ok 16
	total 5 "*run 'r' died*"
	report e stage ok 1x
	fails 1 'mr-counters' '*c: a count is damaged*'
}

@test "a file cut at any byte reads, and takes more" {
	MR_COUNTERS=whole report a add ok 12
	local text size
	text=$(<whole)
	for ((size = 0; size <= ${#text}; size++)); do
		printf %s "${text:0:size}" >c
		mr-counters get --counters c --default 0 g,n
		mr-counters add --counters c g,n 100
		mr-counters get --counters c g,n
	done >values
	gives 'paste - - <values | uniq' '0\t100\n12\t112\n'
}
