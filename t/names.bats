# -N: a header row in and out, through every filter.
# shellcheck disable=SC2016 # the dollars are the tools'

load helpers

sales() {
	printf 'city\tAmount\tms\nOslo\t5\t1\nRome\t20\t2\nOslo\t7\t6\n' >sales
}

@test "mr-map names a field by as, by its input name, or by its text" {
	printf 'City,Unit Price,,"a\nb"\nOslo,2,x,y\n' >in.csv
	gives "mr-map --csv -N select 'city, \${unit price} * 2 as twice, \$2 + 1, \$2, \$NF' in.csv" \
		'City\ttwice\t$2 + 1\tUnit Price\ta\\nb\nOslo\t4\t3\t2\ty\n'
	gives 'mr-map --csv -N fields 2-3,city:1-2,=k,@file in.csv' \
		'Unit Price\t$3\tCity\t=k\t@file\n2\tx\tOs\tk\tin.csv\n'
	gives 'mr-map --csv -N --lower lines in.csv' 'City\tUnit Price\t$3\ta\\nb\noslo\t2\tx\ty\n'
	same "mr-map --csv -N select '*' in.csv" 'mr-map --csv -N lines <in.csv'
	printf '%s\n' 'a\b' x >slash
	gives 'mr-map -N --escaped lines slash' 'a\\\\b\nx\n'
	gives 'mr-map --csv -H fields city in.csv' 'Oslo\n'
	fails 1 'mr-map --csv -N fields cty in.csv' "*no column 'cty'; the header has 'City'*"
	fails 2 "mr-map --csv -N select '\$0 as all' in.csv" '*$0 may be several fields*text($0)*'
}

@test "mr-map reads no header from text, JSON or logs, unless given -H" {
	printf 'a b\nc 1\n' >text
	gives 'mr-map -N words text' 'word\tcount\na\t1\nb\t1\nc\t1\n1\t1\n'
	gives 'mr-map -N -H words <text' 'word\tcount\nc\t1\n1\t1\n'
	gives 'mr-map -N match a text' 'match\tcount\na\t1\n'
	gives "cat text | mr-map -N parse '(.) (.)'" 'group1\tgroup2\na\tb\nc\t1\n'
	gives "mr-map -N --no-header -w select '\$2, \$1 as k' text" '$2\tk\nb\ta\n1\tc\n'
	echo '{"r":{"p":"/"},"t":[1]}' >json
	gives "mr-map -N --json --each 't as e' select 'r.p, e' json" 'r.p\te\n/\t1\n'
	gives 'mr-map -N --json lines json | head -1' '$0\n'
	echo '1.2.3.4 - - [10/Oct/2025:13:55:36 -0700] "GET / HTTP/1.1" 200 5' >log
	gives 'mr-map -N --log common fields 1,status log' 'ip\tstatus\n1.2.3.4\t200\n'
	fails 2 'mr-map -N --no-header lines text' '*cannot name all the fields*list them*'
	fails 2 'mr-map -N -H --no-header words text' '*do not go together*'
}

@test "mr-map matches columns by name, and the other tools refuse headers that differ" {
	printf 'k\tv\tw\na\t1\tx\n' >one
	printf 'W\tK\tV\ny\tb\t2\nW\tK\tV\n' >two
	: >empty
	for mapper in lines "select '*'" 'fields 1-3' 'fields k,2,3-' "select '\$1, v, \$NF'"; do
		gives "mr-map -N $mapper empty one two" 'k\tv\tw\na\t1\tx\nb\t2\ty\n'
	done
	printf 'v\tk\n3\tc\n4\n' >narrow
	gives 'mr-map -N --skip-bad fields 1-2 one narrow' 'k\tv\na\t1\nc\t3\n' '*skipped 1 bad*'
	fails 1 'mr-map -N lines one narrow' "*narrow:1: no column 'w'*column 3 of one"
	fails 1 'head -2 narrow | mr-map -N lines - one' '*one:1: the header has 3 columns*'
	for tool in 'mr-reduce -s sum' 'mr-combine sum' mr-sort 'mr-sort -m' 'mr-partition -p2'; do
		fails 1 "$tool -N one two" "*two:1: the headers differ: column 1 is 'W' here and 'k' in one*"
	done
}

@test "aggregates and --where take names, through combiners too" {
	sales
	local list=count,sum:amount,p95:ms,count:3,cov:amount:ms
	local result='city\tcount\tsum_Amount\tp95_ms\tcount_ms\tcov_Amount_ms\nOslo\t2\t12\t5.75\t2\t5\nRome\t1\t20\t2\t1\t\n'
	gives "mr-reduce -N -s $list sales" "$result"
	gives "mr-combine -N $list sales | mr-combine -N $list | mr-sort -N | mr-reduce -N $list" "$result"
	gives 'mr-combine -N sum sales | mr-reduce -N -s sum:amount' 'city\tsum_Amount\nOslo\t12\nRome\t20\n'
	gives 'mr-reduce -N -K0 max:2-3 sales' 'max_Amount\tmax_ms\n20\t6\n'
	for test in 'sum_amount < 20' 'sum < 20' 'sum_2 < 20' 'CITY == "Oslo"'; do
		gives "mr-reduce -N -s sum --where '$test' sales" 'city\tsum_Amount\nOslo\t12\n'
	done
	fails 2 "mr-reduce -N -s sum --where 'sum_amont > 1' sales" '*did you mean sum_Amount? There are city, sum_Amount*'
	fails 1 'mr-reduce -N -s sum:amont sales' "*sales:1: no column 'amont'*did you mean 'Amount'?"
	fails 1 'mr-reduce -N -s sum:city sales' '*sales:2: *'
	fails 2 'mr-reduce -s sum:amount sales' '*a name needs -N*'
	fails 2 'mr-reduce -N summ </dev/null' '*unknown aggregate*'
}

@test "mr-sort keeps the header first, and -k takes a name" {
	sales
	gives 'mr-sort -N -k amount:nr sales' 'city\tAmount\tms\nRome\t20\t2\nOslo\t7\t6\nOslo\t5\t1\n'
	same 'mr-sort -N -k city -k ms:r sales' 'mr-sort -N -k1,1 -k3,3r sales'
	gives 'mr-sort -N --top 1 -k amount:nr <sales' 'city\tAmount\tms\nOslo\t7\t6\nRome\t20\t2\n'
	gives "printf 'a:n,b\n2,x\n10,y\n' | mr-sort -N -t, -k a:n --head 1" 'a:n,b\n10,y\n'
	gives "printf 'z\nb\n' | mr-sort -N -m - <(printf 'z\na\nc\n')" 'z\na\nb\nc\n'
	gives 'mr-sort -N -c -k ms:n sales' ''
	fails 2 'mr-sort -k amount:nr sales' '*is not a key*a name needs -N*'
}

@test "every part starts with the header, and -x keeps it once" {
	sales
	local sums='city\tsum_Amount\nOslo\t12\nRome\t20\n'
	gives 'mr-partition -N -p1 sales | head -2' 'part\tcity\tAmount\tms\n0\tOslo\t5\t1\n'
	gives 'mr-partition -N -p5 -k city -d plain sales && head -qn1 plain/part* | uniq -c | tr -d " "' '5city\tAmount\tms\n'
	gives 'mr-partition -N --by-key -d keyed sales && cat keyed/Rome' 'city\tAmount\tms\nRome\t20\t2\n'
	gives 'mr-partition -N -p3 sales | mr-partition -N -p3 --tagged -d tagged' ''
	gives "mr-partition -N -p5 -d sums -x 'mr-reduce -N -s sum' sales && head -qn1 sums/part* | wc -l | tr -d ' '" '5\n'
	for parts in plain keyed tagged; do
		gives "mr-reduce -N -s sum $parts" "$sums"
	done
	gives 'mr-sort -N sums' "$sums"
	gives "mr-partition -N -p5 -x 'mr-reduce -N -s sum' sales | mr-sort -N" "$sums"
	for input in sales '<(cat sales)' '-j1 <(cat sales)' '--retries 1 <sales'; do
		gives "mr-map -N --split-size 1b -x 'mr-combine -N sum' lines $input | mr-reduce -N -s sum" "$sums"
	done
	gives "mr-map -N --retries 1 -x 'mkdir tried 2>/dev/null && echo junk && exit 1; head -1' lines sales" \
		'city\tAmount\tms\n' '*trying again'
	fails 1 "mr-map -N --split-size 1b -x 'tail -n1' lines sales" "*task * printed '*' first, and task 0 printed '*same header*"
	fails 1 "mr-partition -N --by-key -d lost -x 'sed /O/!d' sales" '*printed nothing first*'
	[[ ! -e lost ]]
}

@test "each share of --split has the first file's header, and joined files count it as no record" {
	sales
	printf 'ms\tcity\tamount\n9\tRome\t1\n' >extra
	for i in 0 1 2 3 4 5; do
		mr-map -N --split $i/6 lines sales extra >share$i
		gives "head -1 share$i" 'city\tAmount\tms\n'
	done
	export MR_COUNTERS=counters
	gives "{ cat share?; printf '\357\273\277city\tAmount\tms\r\n'; } | mr-reduce -N -s count,sum" \
		'city\tcount\tsum_Amount\nOslo\t2\t12\nRome\t2\t21\n'
	counts 'Reduce input records' 4 'Reduce output records' 2
	fails 1 "{ cat sales sales; printf 'x\ty\n'; } | mr-reduce -N -s sum" '*stdin:9: *'
	gives "printf 'word\nword\n' | mr-sort -N" 'word\nword\n'
}

@test "no input gives no output, a number in the header warns, and -e and -H are refused" {
	for tool in 'mr-map lines' 'mr-map words' 'mr-map -x cat words' 'mr-combine sum:a' \
		'mr-reduce -K0 count' 'mr-sort -k a' 'mr-partition -p2' 'mr-partition -p2 -x wc'; do
		gives "$tool -N </dev/null" ''
	done
	gives "printf 'k\tv\n' | mr-map -N lines | mr-reduce -N sum" 'k\tsum_v\n'
	gives "printf 'a\t1.5\n' | mr-sort -N" 'a\t1.5\n' '*stdin:1: *number 1.5, so it is probably a record*'
	gives "printf 'a\t1\n' | mr-map -N lines" 'a\t1\n' '*probably a record*--no-header'
	for tool in mr-map mr-combine mr-reduce; do
		fails 2 "$tool -N -e cat </dev/null" '*-N and -e do not go together*'
	done
	for tool in 'mr-combine sum' 'mr-reduce sum' mr-sort 'mr-partition -p2'; do
		fails 2 "$tool -H </dev/null" '*give -N*'
	done
}

@test "mr-counters run fails where only one end of a pipe has names" {
	sales
	run_job() { mr-counters run -q --counters "counters.$RANDOM" "$1" >/dev/null; }
	export -f run_job
	fails 1 "run_job 'mr-map -N lines sales | mr-reduce -s count'" \
		"*'mr-reduce count' took for a record the header of 'mr-map lines'*"
	fails 1 "run_job 'mr-map -H fields city sales | mr-sort -N'" \
		"*'mr-sort' took for a header the first record of 'mr-map fields'*"
	fails 1 "run_job 'mr-partition -N -p1 -x mr-sort sales'" '*took for a record*'
	fails 1 "run_job 'mr-map -N -x \"mr-map -H fields city\" lines sales'" '*took for a header*'
	gives "run_job 'mr-map -N -x \"mr-combine -N sum\" lines sales | mr-partition -N -p2 -x \"mr-reduce -N -s sum\" | mr-map -H lines'" ''
	fails 1 "run_job 'mr-format -N tsv sales | mr-sort'" "*'mr-sort' took for a record the header of 'mr-format tsv'*"
	fails 1 "run_job 'mr-format csv sales | mr-map --csv -N lines'" '*took for a header*'
	gives "run_job 'mr-format -N csv sales | mr-map --csv -N lines | mr-format -N json | mr-map --json lines'" ''
	fails 1 "run_job 'mr-sort -N sales | mr-join --semi - sales'" "*'mr-join' took for a record the header of 'mr-sort'*"
	fails 1 "run_job 'mr-map -H fields city sales | mr-join -N --semi - sales'" '*took for a header*'
	gives "run_job 'mr-sort -N sales | mr-join -N --semi - sales'" ''
	gives "run_job 'mr-sort -N sales | mr-join -N --semi - /dev/null'" ''
	gives "run_job '{ echo city; mr-map -H fields city sales; } | mr-join -N --semi - sales'" ''
	gives "run_job '{ echo city; mr-map -H fields city sales; } | mr-sort -N'" ''
	gives "run_job 'mr-map lines sales | mr-map -H fields city'" ''
}

@test "every tool counts the headers that it passes over, and flow adds up" {
	sales
	cat sales sales sales >thrice
	printf 'city\tland\nOslo\tNO\n' >lands
	local headers tool turn=0
	while read -r headers tool; do
		export MR_COUNTERS=$PWD/counters.$((++turn))
		gives "$tool >/dev/null" ''
		counts 'Header lines' "$headers"
	done <<-'END'
		3 mr-map -N lines thrice
		3 mr-combine -N count thrice
		3 mr-partition -N -p2 <thrice
		3 cat thrice | mr-sort -N
		4 mr-reduce -N -s count thrice sales
		4 mr-join -N --left lands thrice
		3 mr-format -N table thrice
	END
	awk 'BEGIN { for (i = 0; i < 30000; i++) print "k\tv\na\t" i }' >many
	export MR_COUNTERS=$PWD/counters.many
	gives 'mr-reduce -N count,sum many' 'k\tcount\tsum_v\na\t30000\t449985000\n'
	counts 'Header lines' 30000
	export MR_COUNTERS=$PWD/counters.flow
	gives "mr-counters run -q --counters \$MR_COUNTERS 'mr-map -N lines thrice | mr-sort -N' | wc -l | tr -d ' '" '10\n'
	gives "mr-counters flow | awk '/^mr-/ { print \$1, \$(NF - 2), \$(NF - 1) } /between/'" 'mr-map 9 9\nmr-sort 9 9\n'
}
