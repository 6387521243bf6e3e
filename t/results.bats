# mr-reduce --where.
# shellcheck disable=SC2016,SC2030,SC2031 # quoted pipelines; each test has its own MR_COUNTERS
load helpers

sales() {
	printf 'egg\t1\t0\nrice\t4\t2\nrice\t6\t3\nsalt\t\t1\ntea\t0.1\t1\ntea\t0.2\t1\n' >sales
}

# many: 20,000 keys, each with up to 5 records, in no order and sorted.
many() {
	awk 'BEGIN { for (i = 0; i < 90000; i++) printf "key%d\t%d\n", i * 7919 % 20000, i * 31 % 17 }' >in
	mr-sort in >sorted
	mr-reduce count,sum,min,median sorted >all
}

MODES=('-j1 sorted' '-j3 sorted' '-s -j1 in' '-s -j3 in' '-s -j3 -S300K in')

@test "--where picks results by name or by number" {
	sales
	gives "mr-reduce --where 'count > 1' count,sum sales" 'rice\t2\t10\ntea\t2\t0.3\n'
	gives "mr-reduce --where 'SUM == 0.3' sum sales" 'tea\t0.3\n'
	gives "mr-reduce --where '\$3 >= 1' --where '\$1 != \"egg\"' count,sum sales" 'rice\t2\t10\n'
	gives "mr-reduce --where 'sum_2 / sum_3 == 2' --skip-bad sum:2-3 sales" 'rice\t10\t5\n' '*1 bad*'
	gives "mr-reduce --where 'p95 > 5 and p99.9_3 > 2' p95.0,p99.9:3 sales" 'rice\t5.9\t2.999\n'
	gives "mr-reduce --where '\$NF == \"4,6\"' count,list sales" 'rice\t2\t4,6\n'
	gives "mr-reduce --where '\$0 ~ \"^tea.2.0\"' count,sum sales" 'tea\t2\t0.3\n'
	gives "mr-reduce -K0 --where '\$1 == 6' count sales" '6\n'
	gives "mr-reduce -K2 --where '\$2 == 6 and \$3 == 3' sum sales" 'rice\t6\t3\n'
	gives "mr-reduce --where false sum sales" ''
	gives "mr-reduce --where 'sum > 0' sum </dev/null" ''
}

@test "a name may gain or lose its field where that leaves no doubt" {
	sales
	gives "mr-reduce --where 'sum > 4' sum:3 sales" 'rice\t5\n'
	gives "mr-reduce --where 'sum_2 > 4' sum sales" 'rice\t10\n'
	gives "mr-reduce --where 'sum == 0.3' sum:3,sum sales" 'tea\t2\t0.3\n'
	gives "mr-reduce --where 'count - count_2 > 0' count:2,count sales" 'salt\t0\t1\n'
	fails 2 "mr-reduce --where 'sum > 4' sum:2-3 sales" "*'sum' is ambiguous*as in sum_2*"
	fails 2 "mr-reduce --where 'count_2 > 0' count sales" "*no result 'count_2'*"
}

@test "an empty result is missing, and --missing is only about the input" {
	sales
	gives "mr-reduce --where 'not (sum > 0)' sum sales" 'salt\t\n'
	gives "mr-reduce --missing 10 --where 'sum == 10' sum sales" 'rice\t10\n'
}

@test "a mistake stops the tool before it reads" {
	fails 2 "mr-reduce --where 'cuont > 1' count,sum:3 absent" \
		"*character 1: no result 'cuont'; did you mean count? There are \$1 (the key), count, sum_3*^^^^^"
	fails 2 "mr-reduce -K2 --where 'price > 1' sum absent" "*there are \$1 to \$2 (the key), sum*"
	fails 2 "mr-reduce --where '\$3 > 1' sum absent" '*the results end at $2;*'
	fails 2 "mr-reduce --where '@file == \"a\"' sum absent" '*no one file*'
	fails 2 "mr-reduce --where '\$1 != \"a:1\" and sum:3 > 1' sum:3 absent" '*character 20*as in sum_3*'
	fails 2 "mr-reduce --where 'sum + 1' sum absent" '*a test is needed*'
	fails 2 "mr-reduce --where 'sum >' sum absent" '*--where: character 6*'
	fails 2 "mr-reduce --where '\$2 > 1' -e cat absent" '*mr-map --where EXPR lines'
}

@test "every way of grouping filters and counts alike" {
	many
	awk '$3 > 40 && $5 < 10' all >wanted
	local mode kept
	kept=$(wc -l <wanted)
	for mode in "${MODES[@]}"; do
		export MR_COUNTERS=c${mode// /}
		same "mr-reduce --where 'sum > 40' --where 'median < 10' count,sum,min,median $mode" 'cat wanted'
		counts 'Filtered groups' $((20000 - kept)) REDUCE_INPUT_GROUPS 20000 REDUCE_OUTPUT_RECORDS $((kept))
	done
	gives 'mr-counters check SPILLED_RECORDS -gt 0' ''
	same "mr-combine count,sum,min,median in | mr-reduce -s --where 'sum > 40 and median < 10' count,sum,min,median" 'cat wanted'
}

@test "the first result that cannot be tested stops the job" {
	many
	local mode key
	key=$(awk '$3 > 30 && $4 == 0 { print $1; exit }' all)
	for mode in "${MODES[@]}"; do
		fails 1 "mr-reduce --where 'sum > 30' --where '1 / min > 0' -o out sum,min $mode" \
			"mr-reduce: --where: key '$key': division by zero in '1 / min', where min is '0'; *--skip-bad*"
	done
	[[ ! -e out ]]
	sales
	fails 1 "mr-reduce --where 'list > 0' list sales" "*key 'rice': field list is not a number: '4,6'*"
}

@test "bad results are counted, and saved whole under their place among all results" {
	many
	awk '$4 == 0 { print "results\t" NR "\tDivision by zero\t" $0 }' all >wanted
	local mode bad
	bad=$(wc -l <wanted)
	for mode in "${MODES[@]}"; do
		export MR_COUNTERS=c${mode// /}
		gives "mr-reduce --where '6 / min > 2' --rejects bad count,sum,min,median $mode >out" '' \
			"mr-reduce: skipped $((bad)) bad records; see bad"
		cmp wanted bad
		same 'cat out' "awk '\$4 == 1 || \$4 == 2' all"
		counts 'Division by zero' $((bad)) 'Filtered groups' $(($(awk '$4 > 2' all | wc -l)))
	done
}

@test "a group that spills is tested, and then printed" {
	awk 'BEGIN { for (i = 0; i < 200000; i++) printf "%s\t%d\n", i < 150000 ? "a" : "b", i }' >in
	export MR_COUNTERS=c
	same "mr-reduce -S1M --where 'median < 1e5 and distinct > 0' median,distinct,list in" \
		'mr-reduce median,distinct,list in | sed -n 1p'
	gives 'mr-counters check SPILLED_RECORDS -gt 0' ''
	no_temp_files
}

@test "Hadoop's aggregate is filtered by the fields that it prints" {
	printf 'LongValueSum:n\t3\nValueHistogram:h\tx\t4\n' >in
	gives "mr-reduce --where '\$1 == \"n\" and \$2 == 3' aggregate in" 'n\t3\n'
	fails 1 "mr-reduce --where '\$3 == 4' aggregate in" "*key 'n': the result has no field 3;*"
	gives "mr-reduce --skip-bad --where '\$3 == 4' aggregate in | cut -f1-3" 'h\t1\t4\n' '*1 bad record'
}

@test "--trace shows a filtered group, and no result for it" {
	gives "printf 'a\t1\nb\t2\nc\t1\n' | mr-reduce --trace --where 'sum > 1' sum 2>&1 >/dev/null | cut -d' ' -f2-" \
		'group a\ntake a\t1\ngroup b\ntake b\t2\nemit b\t2\ngroup c\ntake c\t1\n'
}

@test "a combiner may not filter by its partial results" {
	sales
	fails 2 "mr-combine --where 'sum > 5' sum sales" '*sees only a part of each group*'
	fails 1 "mr-combine -e \"mr-reduce --where 'sum > 5' sum\" sales" '*unsafe in a combiner*'
	gives "mr-combine -e \"mr-reduce --where '\\\$1 == \\\"rice\\\"' sum\" sales" 'rice\t10\n'
	gives "mr-combine -e 'mr-reduce sum' --verify \"mr-reduce --where 'sum > 5' sum\" sales | cut -c1-4" 'safe\n'
	fails 1 "mr-combine -e 'mr-reduce max' --verify \"mr-reduce --where 'sum > 7' sum\" sales" \
		"*unsafe: key 'rice' gives '10' without the combiner, but nothing*"
}

@test "the audit sees through --where" {
	sales
	gives "mr-counters run -q \"mr-combine sum sales | mr-sort | mr-reduce --where 'sum > 5' sum\"" 'rice\t10\n'
	fails 1 "mr-counters run -q \"mr-combine sum sales | mr-sort | mr-reduce --where 'count > 1' count\"" \
		'*took the partial results*'
	gives "mr-counters run -q \"mr-reduce --where 'sum >= 1' sum sales | mr-reduce -K0 count\"" '2\n'
}

@test "flow tells bad records from bad and filtered groups" {
	sales
	printf 'yam\tx\t1\n' >>sales
	gives "mr-reduce --counters c --skip-bad --where 'sum_2 / sum_3 > 1' sum:2-3 sales" 'rice\t10\t5\n' '*2 bad records'
	gives 'mr-counters flow c | sed 1,2d' \
		'  +-> dropped 1 bad record (14%%)\n  +-> dropped 1 bad group (25%%)\n  +-> dropped 2 filtered groups (50%%)\n'
}

@test "mr.mk takes --where in its reducer, and refuses it in its combiner" {
	sales
	printf '%s\n' 'MR_INPUT = sales' 'MR_MAP = mr-map lines' 'MR_COMBINE ?= mr-combine sum:2-3' 'MR_OUTPUT = out' \
		"MR_REDUCE = mr-reduce --rejects bad --where 'sum_2 / sum_3 > 1' sum:2-3" "include $ROOT/src/mr.mk" >Makefile
	fails 2 "MR_COMBINE=\"mr-reduce -s --where 'sum_2 > 1' sum:2-3\" make -s" '*unsafe in a combiner*'
	gives 'make -s && cat out/part-* bad' 'rice\t10\t5\nresults\t1\tDivision by zero\tegg\t1\t0\n' '*see bad'
	MR_COUNTERS=out/_counters counts 'Filtered groups' 2
}
