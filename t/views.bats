# mr-counters check, tasks and flow.
# shellcheck disable=SC2016,SC2030,SC2031 # quoted pipelines; each test has its own MR_COUNTERS
load helpers

# report ID KIND STATE NAME [KEY=TEXT...]: appends a report with those notes to the file c.
# It starts at $AT and takes 1.5 seconds.
report() {
	[[ -s c ]] || printf '#mr-counters\t1\n' >c
	local note
	{
		printf '\nreport\t%s\t%s\t%s\t%s\t%s\t%s\n' "$1" "$2" "$3" "${AT-0}" $((${AT-0} + 1500)) "$4"
		for note in "${@:5}"; do
			printf 'note\t%s\t%s\n' "${note%%=*}" "${note#*=}"
		done
		printf 'end\t%s\n' "$1"
	} >>c
}

# shows COMMAND ['STDERR GLOB']: below its heading it prints stdin, give or take inner spaces.
shows() {
	gives "mr-counters $1 c | sed '1d; s/\([^ ]\)  */\1 /g'" "$(sed 's/[%\\]/&&/g')\n" "${2-}"
}

@test "check has the operators of test(1), and negative limits" {
	export MR_COUNTERS=c
	mr-counters add g,n -5
	local op limit wanted
	for op in -eq -ne -lt -le -gt -ge; do
		for limit in -6 -5 -4; do
			wanted=0
			test -5 "$op" "$limit" || wanted=1
			try "mr-counters check n $op $limit"
			[[ $status == "$wanted" ]]
		done
	done
	fails 1 'mr-counters check n -ge 0' "*check failed: 'n' is -5, but must be at least 0"
	fails 1 'mr-counters check nothing -eq 0' "*no counter 'nothing'*"
}

@test "check compares shares exactly" {
	export MR_COUNTERS=c
	mr-counters add g,all 9000000000000000200
	mr-counters add g,some 45000000000000001
	gives 'mr-counters check some -eq 0.5% all' ''
	gives 'mr-counters check some -lt .50000000000000000000001% all' ''
	mr-counters add g,some
	fails 1 'mr-counters check some -le 0.5% all' "*at most 0.5% of 'all' (9000000000000000200)"
	fails 1 "mr-counters check 'Bad Records,' -le 1% MAP_INPUT_RECORDS" '*is 0, so*no share*'
}

@test "check refuses a malformed condition" {
	fails 2 'mr-counters check n -le' '*COUNTER OP LIMIT*'
	fails 2 'mr-counters check n = 1' "*'=' is not -eq*"
	fails 2 'mr-counters check n -le 1.5' '*not a whole number*'
	fails 2 'mr-counters check n -le 1%' '*1% of what*'
	fails 2 'mr-counters check n -le 1 all' '*not a percentage*'
	fails 2 'mr-counters check n -le .% all' '*not a percentage*'
}

@test "check fails if anything failed, died or still runs, but for the attempts around it" {
	export MR_COUNTERS=c
	report a run running outer
	report a/b run running inner
	MR_ATTEMPT=a/b mr-counters add g,n 3
	fails 1 'mr-counters check MAP_INPUT_RECORDS -eq 0' "*'outer' died*incomplete"
	fails 1 'cat c | mr-counters check --counters - MAP_INPUT_RECORDS -eq 0' '*still running*'
	gives 'cat c | MR_ATTEMPT=a/b mr-counters check --counters - n -eq 3' ''
	gives 'cat c | MR_ATTEMPT=a/b mr-counters get --counters - n' '3\n'
	report a/b/c stage failed mr-sort
	fails 1 'cat c | MR_ATTEMPT=a/b mr-counters check --counters - n -eq 3' "*'mr-sort' failed*"
}

@test "tasks nests attempts, with states and status texts" {
	report a run failed 'first try' task=out
	AT=9000 report b run ok 'second try' task=out
	report b/2 stage pipe mr-sort pid=11 in=1234567
	report b/1 stage ok 'mr-map -e' pid=10 in=1 out=2
	report b/1/1 task ok map task=m_0 in=1 out=2 $'status=half\\nway\e[2J'
	report c add ok 'mr-counters add'
	shows tasks <<-'END'
		run out replaced 1.5s - -
		run out ok 1.5s - -
		  mr-map -e ok 1.5s 1 2
		    task m_0 ok 1.5s 1 2
		      > half\nway\x1b[2J
		  mr-sort pipe 1.5s 1,234,567 0
	END
}

@test "flow shows drops, savings, spills and the hot part" {
	AT=2 report 1 stage ok 'mr-map lines' pid=32766 in=1000 out=980 bad=19 empty=1
	AT=3 report 2 stage ok 'mr-combine sum' pid=32767 in=490 out=49
	AT=0 report 3 stage ok mr-sort pid=301 in=50 out=50 spilled=40
	AT=1 report 4 stage ok mr-partition pid=302 in=50 out=50 parts=5 \
		'part a=5' 'part b=35' 'part c=5' 'part d=3' 'part e=2'
	shows flow <<-'END'
		mr-map lines 1,000 980 ################
		  +-> dropped 19 bad records (1.9%)
		  +-> dropped 1 empty line (0.1%)
		  +-> dropped 490 records between stages (50%)
		mr-combine sum 490 49 #
		  | saved 441 records (90%)
		  | gained 1 record between stages
		mr-sort 50 50 #
		  | SPILLED 40 records to disk
		mr-partition 50 50 #
		  | b 35 70% HOT: 3.5 x the mean
		  | a 5 10%
		  | c 5 10%
		  | d 3 6.0%
		  | and 1 more part
	END
}

@test "flow merges the stages of tasks, less those that were replaced" {
	report 1 stage ok 'mr-map words' pid=1 in=20 out=160
	report 2 stage ok 'mr-reduce -s' pid=2 in=20 out=10
	report 1/a task failed map task=b
	report 1/a/1 stage failed mr-sort pid=3 in=7
	for task in b c; do
		report 1/$task task ok map task=$task
		report 1/$task/2 stage ok 'mr-reduce sum' pid=5 in=80 out=10
		report 1/$task/1 stage ok mr-sort pid=4 in=80 out=80
	done
	shows flow <<-'END'
		mr-map words 20 160 ################
		  mr-sort (x 2) 160 160 ################
		    | no spill
		  mr-reduce sum (x 2) 160 20 ##
		mr-reduce -s 20 10 #
	END
}

@test "flow sees no gap between separate pipelines, or next to a failure" {
	report 1 stage ok one pid=9 out=8
	AT=9000 report 2 stage ok two pid=5 in=1 out=8
	AT=9000 report 3 stage ok three pid=6 size=10 in=2 out=8
	AT=9000 report 4 stage failed four pid=7 in=3
	shows flow "*'four' failed*" <<-'END'
		one 0 8 ################

		two 1 8 ################

		three 2 8 ################
		four 3 0
		  | FAILED
	END
}

@test "tasks and flow keep long and hostile text visible, and within 80 columns" {
	local text big=9223372036854775807 view
	text=$'\e]0;x\a'$(printf '%0200d' 0)
	report 1 stage ok "$text" in=$big out=$big bad=$big spilled=$big parts=9 "part $text=$big" \
		"status=$text"
	for view in tasks flow; do
		gives "mr-counters $view c | awk 'length > 79 || /[^ -~]/; END { print (NR > 2) }'" '1\n'
	done
}

@test "flow adds up 20,000 tasks" {
	report 1 stage ok mr-map out=40000
	awk 'BEGIN { for (i = 0; i < 20000; i++) {
		printf "report\t1/%d\ttask\tok\t0\t0\tmap\nend\t1/%d\n", i, i
		printf "report\t1/%d/1\tstage\tok\t0\t0\tx\nnote\tin\t2\nend\t1/%d/1\n", i, i
	} }' >>c
	shows flow <<-'END'
		mr-map 0 40,000 ################
		  x (x 20000) 40,000 0
	END
}

@test "flow puts each kind of drop beneath its stage, and names what was required" {
	report 0000000000000001 stage ok 'mr-map select' in=100 out=60 bad=10 empty=5 filtered=20 no-elements=5
	sed '$d' c >rest
	{
		cat rest
		printf 'count\tBad Records\t%s\t%s\n' 'price >= 0' 7 'Not a number' 3 'has an id' 0
		printf 'end\t0000000000000001\n'
	} >c
	AT=9000 report 0000000000000002 stage ok 'mr-map fields' in=2 filtered=9
	shows flow <<'END'
mr-map select 100 60 ################
  +-> dropped 10 bad records (10%)
  | 7 failed: price >= 0
  +-> dropped 5 empty lines (5.0%)
  +-> dropped 20 filtered records (20%)
  +-> dropped 5 no-element records (5.0%)

mr-map fields 2 0
  +-> dropped 9 filtered records
END
}

@test "flow accounts for every record that the steps of mr-map drop" {
	printf 'a,b\t1\n\t2\nc\t-1\nd\t9\ne\t3\n' >in
	mr-map --counters c --skip-bad --require '$2 >= 0 as Negative' --where '$2 < 9' \
		--each '$1, "[a-z]" as w' select w in >out 2>err
	shows flow <<'END'
mr-map select 5 3 ################
  +-> dropped 1 bad record (20%)
  | 1 failed: Negative
  +-> dropped 1 filtered record (20%)
  +-> dropped 1 no-element record (20%)
END
}
