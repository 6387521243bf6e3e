#!/usr/bin/env bats
# The select mapper, and the steps that come before any mapper.
# shellcheck disable=SC2016 # fields such as $2

load helpers

orders() {
	printf 'id\tcity\tprice\tqty\n1\tOslo\t19.99\t3\n2\tLima\t-5\t1\n\n3\t\t007\t2\n4\tOslo\t\t1\n' >orders
	export MR_COUNTERS=$PWD/counters
}

# Enough for many blocks. Every 1000th price is no number, and every 777th row is short.
many() {
	awk 'BEGIN { for (i = 1; i <= 120000; i++)
		print i "\tk" i % 7 " w" i % 3 (i % 777 ? "\t" (i % 1000 ? i % 50 - 2 : "n/a") : "") }' >many
}

# What a run counted, less what differs from run to run.
own_counters() {
	mr-counters show --format tsv "$1" | grep -v -e 'time spent' -e 'memory' -e 'FILE:' -e 'tasks'
}

@test "select prints a field for each expression, and a bare field keeps its bytes" {
	orders
	gives "mr-map -H select 'city, price, price * qty as total, qty > 1, \"a,b\", @file' orders" \
		'Oslo\t19.99\t59.97\ttrue\ta,b\torders\nLima\t-5\t-5\tfalse\ta,b\torders\n\t007\t14\ttrue\ta,b\torders\nOslo\t\t\tfalse\ta,b\torders\n'
	counts 'Map input records' 5 'Map output records' 4 'Empty lines' 1
	gives "printf 'a\nb\n' | mr-map select '1 + 1'" '2\n2\n'
	gives "printf 'A\tB\tC\nD\n' | mr-map --lower select '\$NF, \$1'" 'c\ta\nd\td\n'
}

@test "* and \$0 keep their tabs, and any other tab is escaped at output" {
	printf 'a,"b\tc"\n' >in
	gives "mr-map --csv select '*, 1, \$0' in" 'a\tb\\tc\t1\ta\tb\\tc\n'
	gives "mr-map --csv --where '\$2 == \"b${TAB}c\"' select '\$2, text(\$2)' in" 'b\\tc\tb\\tc\n'
	gives "printf 'a\tb\n' | mr-map select 'text(\$0), \"x${TAB}y\"'" 'a\\tb\tx\\ty\n'
}

@test "a record that fails in any item prints nothing, and is bad once" {
	orders
	printf '1\t2\nx\ty\n3\n4\t0\n6\t3\n' >in
	gives "mr-map select '\$1 + 1, \$1 / \$2' --rejects bad in" '2\t0.5\n7\t2\n' '*skipped 3 bad*'
	counts 'Not a number' 1 'Missing field' 1 'Division by zero' 1
	gives 'cut -f2,3 bad' '2\tNot a number\n3\tMissing field\n4\tDivision by zero\n'
}

@test "select warns when its only value is empty" {
	orders
	gives 'mr-map -H select city orders' 'Oslo\nLima\n\nOslo\n' 'mr-map: orders:5: the only value is empty*'
}

@test "--where works with every mapper and with -e, which see none of its columns" {
	printf 'a b\t1\nc d\t2\n\ne f\t3\n' >in
	local where="mr-map --where '\$2 != 2'"
	gives "$where lines in" 'a b\t1\ne f\t3\n'
	gives "$where words in" 'a\t1\nb\t1\n1\t1\ne\t1\nf\t1\n3\t1\n'
	gives "$where fields 1 in" 'a b\ne f\n'
	gives "$where select '\$1' in" 'a b\ne f\n'
	gives "$where match '[a-z] ' in" 'a \t1\ne \t1\n'
	gives "$where parse '(.) (.)' in" 'a\tb\ne\tf\n'
	gives "$where -e 'tr a-z A-Z' in" 'A B\t1\nE F\t3\n'
	gives "mr-map --where '\$0 !~ \"c\"' lines in" 'a b\t1\ne f\t3\n'
}

@test "a test and its negation share the input" {
	orders
	gives "mr-map -H --where 'price > 0' fields id orders" '1\n3\n'
	gives "mr-map -H --where 'not (price > 0)' fields id orders" '2\n4\n'
	counts 'Filtered records' 4
}

@test "steps run in order, and a dropped record is not seen again" {
	orders
	printf '1\t5\nx\n2\t-1\n3\t7\n' >in
	gives "mr-map --count-if 'N,before=true' --where '\$1 != \"x\"' --count-if 'N,between=true' \
		--require '\$2 > 0' --count-if 'N,after=true' --skip-bad fields 2 in" '5\n7\n' '*1 bad record'
	counts N,before 4 N,between 3 N,after 2 'Filtered records' 1 'Bad Records,$2 > 0' 1
	fails 1 "mr-map --where '\$2 > 0' --where '\$1 != \"x\"' lines in" '*in:2: missing field 2*'
}

@test "a kept row that lacks the mapper's field is bad" {
	fails 1 "printf 'a\nb\nb\t1\n' | mr-map --where '\$1 == \"b\"' fields 2" '*stdin:2: missing field 2*'
}

@test "--require names the rule and the values, and its counter exists at 0" {
	orders
	fails 1 "mr-map -H --require 'price >= 0' lines orders" \
		"mr-map: orders:3: 'price >= 0' does not hold, where price is '-5'; --skip-bad*"
	fails 1 "mr-map -H --require 'city != \"\" as \"No city\"' lines orders" \
		"mr-map: orders:5: No city: 'city != \"\"' does not hold, where city is missing; *"
	rm counters
	gives "mr-map -H --require 'qty > 0 as sold' --require 'price
>=${TAB}0' --rejects bad fields id orders" '1\n3\n' '*skipped 2 bad records; see bad'
	gives 'cat bad' 'orders\t3\tprice >= 0\t2\tLima\t-5\t1\norders\t6\tprice >= 0\t4\tOslo\t\t1\n'
	gives 'mr-counters show --format tsv | grep ^Bad' 'Bad Records\tprice >= 0\t2\nBad Records\tsold\t0\n'
}

@test "--count-if and --count-by count, and drop only what they cannot read" {
	orders
	gives "mr-map -H --count-if 'Q,free, or less=price <= 0' --count-if 'Q,huge=price == 1000' \
		--count-by 'City=city' --count-by 'Big=qty > 1' fields id orders" '1\n2\n3\n4\n'
	gives "mr-counters show --format tsv | grep -E '^(Q|City|Big)' | sort" \
		'Big\tfalse\t2\nBig\ttrue\t2\nCity\t(empty)\t1\nCity\tLima\t1\nCity\tOslo\t2\nQ\tfree, or less\t1\nQ\thuge\t0\n'
	fails 1 "mr-map -H --count-if 'Q,x=city > 1' lines orders" '*orders:2: field city is not a number*'
	gives "mr-map --counters none --count-if 'Q,x=true' lines /dev/null && cut -f1-4 none | grep -m1 Q" \
		'count\tQ\tx\t0\n'
}

@test "--count-by stops at the limit, unless a bad record comes first" {
	gives "seq 10000 | mr-map --count-by 'N=\$1' lines | wc -l | tr -d ' '" '10000\n'
	fails 1 "seq 10001 | mr-map --count-by 'N=\$1' lines" '*more than 10000 counters*mr-reduce*'
	seq 20000 >in
	fails 1 "mr-map --count-by 'N=\$1' --require '\$1 != 9000' lines in" '*in:9000: *'
	fails 1 "mr-map --count-by 'N=\$1' --require '\$1 != 11000' lines in" '*more than 10000 counters*'
}

@test "--each repeats a record for each match, and later steps see the element" {
	orders
	printf 'id\ttext\n1\tto be or\n2\t...\n3\tk=v x=\n' >in
	gives "mr-map -H --each 'text, \"[a-z]*\" as w' --where 'w != \"be\"' select 'W, id' in" \
		'to\t1\nor\t1\nk\t3\nv\t3\nx\t3\n'
	counts 'Map input records' 3 'No elements' 1 'Filtered records' 1
	gives "mr-map -H --each 'text, \"=([a-z]*)\" as v' fields id,v in" '3\tv\n3\t\n'
	gives "echo 'åsa bo' | mr-map --each '\$1, \"[^ ]+\" as w' fields w:1-2,1" 'ås\tåsa bo\nbo\tåsa bo\n'
	gives "printf 'a\tb\n' | mr-map --each '\$0, \".+\" as w' select w" 'a\\tb\n'
}

@test "--each nests, and its name hides a field from there on" {
	printf 'w\nab c\nd\n' >in
	gives "mr-map -H --each 'w, \"[^ ]+\" as w' --each 'w, \".\" as c' select 'w, c, \$1' in" \
		'ab\ta\tab c\nab\tb\tab c\nc\tc\tab c\nd\td\td\n'
	gives "mr-map -H --each 'w, \"[^ ]+\" as w' --each 'w, \".\" as w' fields w in" 'a\nb\nc\nd\n'
}

@test "--each takes records with any number of elements" {
	for count in 1 255 256 257 0 512 3 5000; do seq "$count" | paste -s -d ' ' -; done >in
	same "mr-map --each '\$1, \"[0-9]+\" as n' select 'n + 0' in" "tr ' ' '\n' <in | grep ."
}

@test "each repeat that fails is a bad record, which is saved once for each reason" {
	gives "echo '1 x 0 2 y' | mr-map --each '\$1, \"[^ ]+\" as n' --rejects bad select '2 / n'" '2\n1\n' \
		'*skipped 3 bad records*'
	gives 'cat bad' 'stdin\t1\tDivision by zero\t1 x 0 2 y\nstdin\t1\tNot a number\t1 x 0 2 y\n'
}

@test "--missing makes a field empty for steps, select and fields, but leaves the line" {
	printf 'a\tNA\nNAME\t - \nb\t2\n' >in
	local map='mr-map --missing NA --missing -'
	gives "$map select '\$2, \$2 + 1, \$NF == \"\"' in" '\t\ttrue\n\t\ttrue\n2\t3\tfalse\n'
	gives "$map select '*, \$0' in" 'a\t\ta\tNA\nNAME\t\tNAME\t - \nb\t2\tb\t2\n'
	gives "$map fields 1:1-2,2:1,=NA in" 'a\t\tNA\nNA\t\tNA\nb\t2\tNA\n'
	gives "$map --where 'not (\$2 > 1)' lines in" 'a\tNA\nNAME\t - \n'
	gives "echo '\"1.000\",2.000' | mr-map --csv --numbers 1.234,5 --missing 1.000 select '\$1, *'" '\t\t2000\n'
	gives "echo '1;NA' | $map --each '\$0, \"[^;]+\" as n' select 'n + 1, 0'" '2\t0\n\t0\n'
	fails 2 "$map lines in" '*--missing*no field*'
}

@test "mistakes are refused before input is read" {
	fails 2 'mr-map select' '*missing a list of expressions*'
	fails 2 "mr-map --where 'price > 1' lines none" "*--where: character 1: 'price' names a field, which needs -H*^^^^^"
	fails 2 "mr-map --where 'w != \"\"' --each '\$1, \".\" as w' select w none" "*--where: character 1: 'w' names*"
	fails 2 "mr-map --each '\$1, \".\" as word' select wrod none" '*did you mean word?*'
	fails 2 "mr-map --each '\$1, \".\" as w' lines none" '*--each needs the mapper select or fields*'
	fails 2 "mr-map --each '\$1, \".\" as w' -e cat none" '*--each needs the mapper select or fields*'
	fails 2 "mr-map --each '\$1, \".\"' select 1 none" '*is not EXPR as NAME*EXPR, ERE as NAME*'
	fails 2 "mr-map --each '\$1, \$2 as w' select w none" '*character 5: a pattern must be text in quotes*'
	fails 2 "mr-map --each '\$1, \"(\" as w' select w none" '*--each: character 5: *'
	for rule in 'G=true' ',N=true' 'G,=true' 'G,N'; do
		fails 2 "mr-map --count-if '$rule' lines none" '*is not GROUP,NAME=EXPR'
	done
	for rule in 'G' '=1' 'G,N=1'; do
		fails 2 "mr-map --count-by '$rule' lines none" '*is not GROUP=EXPR*'
	done
}

@test "a name that a header lacks gets a near one, even with no record and under words" {
	printf 'city\tprice\n' >in
	fails 1 "mr-map -H --where 'prcie > 1' words in" "*in:1: no column 'prcie'; *; did you mean 'price'?"
}

@test "abbreviations keep their meaning" {
	for option in --co --cou --coun --count; do
		gives "echo aa | mr-map $option G,a=a --counters c$option lines" 'aa\n'
		MR_COUNTERS=c$option counts G,a 2
	done
	gives 'echo a | mr-map --m 64M lines' 'a\n'
	fails 2 'mr-map --m lots lines' '*-S*'
}

@test "every record is accounted for, alike with any -j, in tasks and in shares" {
	many
	local steps="--count-by 'K=\$2' --where '\$1 % 5 != 1' --require '\$3 >= 0 as negative' \
		--count-if 'Q,big=\$3 > 40' select '\$1, \$3 * 2' many"
	awk -F '\t' '$1 % 5 != 1 && $3 ~ /^[0-9]/ { print $1 "\t" $3 * 2 }' many >wanted
	local run=0
	for how in -j1 -j5 '-j3 -S 8M' '-j3 --split-size 300K -x cat'; do
		run=$((run + 1))
		gives "mr-map $how --counters c$run --rejects bad$run $steps | cmp - wanted" '' '*skipped * bad*'
		cmp bad1 bad$run
		diff <(own_counters c1) <(own_counters c$run)
		fails 1 "mr-map $how $steps" "*many:50: negative: '\$3 >= 0' does not hold, where \$3 is '-2'*"
	done
	export MR_COUNTERS=$PWD/shares
	gives "for i in 0 1 2; do mr-map --split \$i/3 --skip-bad $steps; done | cmp - wanted" '' '*skipped*'
	diff <(own_counters c1) <(own_counters shares)
	counts 'Map input records' 120000 'Filtered records' 24000 \
		'Map output records' $((120000 - 24000 - $(wc -l <bad1)))
}

@test "a later task's bad record waits for an earlier one's" {
	{ seq 300000; echo x; } >first
	echo y >second
	fails 1 "mr-map -j2 -x 'sleep 0.2; cat' select '\$1 + 1' first second" "mr-map: first:300001: *'x'*"
}

@test "--each gives the same bytes with any -j" {
	many
	same "mr-map -j4 --each '\$2, \"[^ ]+\" as w' select 'w, \$1' many" \
		"awk '{ print \$2 \"\t\" \$1; print \$3 \"\t\" \$1 }' many"
}

@test "inside a Hadoop task the counters take the reporter route" {
	printf 'a\t1\nb\t2\n-\t3\n' >in
	gives "mapreduce_task_id=t mr-map --where '\$2 > 1' --require '\$2 < 9 as small' --count-by 'K=\$1' \
		--each '\$1, \"[a-z]\" as w' select w in 2>&1 | sed 's/^reporter:counter://' | sort" \
		'Bad Records,small,0\nK,-,1\nK,b,1\nSkipped Input,Filtered records,1\nSkipped Input,No elements,1\nb\n'
}

@test "mr.mk adds up the steps' counters" {
	mkdir logs
	printf 'a\t1\nb\t2\n' >logs/1
	printf 'b\t3\nc\t1\n' >logs/2
	printf '%s\n' 'MR_INPUT = logs/1 logs/2' 'MR_REDUCE = mr-reduce sum' 'MR_OUTPUT = out' \
		"MR_MAP = mr-map --count-by 'K=\$\$1' --where '\$\$2 > 1' select '\$\$1, \$\$2 * 2'" \
		"include $ROOT/src/mr.mk" >Makefile
	gives 'make -s -j2 && cat out/part-*' 'b\t10\n'
	MR_COUNTERS=out/_counters counts 'Filtered records' 2 K,a 1 K,b 2
}
