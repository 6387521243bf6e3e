#!/usr/bin/env bats
# Whole jobs. Those that Hadoop can run are checked against its figures.
load helpers

# With a BOM, CRLF and a blank row, as a spreadsheet saves them.
shop_as_saved() {
	printf '%s\r\n' $'\xef\xbb\xbfcustomer,price,discount' c1,19.99,0.1 c2,5,0 c9,1,0 c1,10,0.5 c3,7,0 >orders.csv
	printf '%s\r\n' $'\xef\xbb\xbfid\tregion' $'c1\tnorth' $'c2\tsouth' '' $'c3\tnorth' >customers.tsv
}

@test "word count" {
	export MR_COUNTERS=c
	gives "printf 'hello you\nhello me\n' | mr-map words | mr-sort | mr-reduce sum" 'hello\t2\nme\t1\nyou\t1\n'
	counts 'Map input records' 2 'Map output records' 4 'Combine input records' 0 \
		'Combine output records' 0 'Reduce input records' 4 'Reduce input groups' 3 \
		'Reduce output records' 3 'Bytes Read' 19 'Bytes Written' 19
}

@test "word count with a combiner and a counter" {
	export MR_COUNTERS=c
	gives "printf 'hello world\nhello me\n' | mr-map --count 'Sensitive Words,hello=hello' words |
		mr-combine sum | mr-sort | mr-reduce sum" 'hello\t2\nme\t1\nworld\t1\n'
	counts 'Combine input records' 4 'Combine output records' 3 'Reduce input records' 3 \
		'Sensitive Words,hello' 2 'Bytes Read' 21 'Bytes Written' 21
}

@test "--trace shows each pair and group" {
	printf 'hello world\nhello me\n' | mr-map --trace words 2>map.log | mr-combine --trace sum 2>combine.log |
		mr-sort | mr-reduce --trace sum 2>reduce.log >out
	gives 'cut -d" " -f2- map.log' 'emit hello\t1\nemit world\t1\nemit hello\t1\nemit me\t1\n'
	gives 'cut -d" " -f2- combine.log' 'group hello\ntake hello\t1\ntake hello\t1\nemit hello\t2
group world\ntake world\t1\nemit world\t1\ngroup me\ntake me\t1\nemit me\t1\n'
	gives 'cut -d" " -f2- reduce.log' 'group hello\ntake hello\t2\nemit hello\t2
group me\ntake me\t1\nemit me\t1\ngroup world\ntake world\t1\nemit world\t1\n'
}

@test "a reducer counts its keys, sorted or not" {
	printf 'hello world 2013 mapreduce\n%.0s' 1 2 3 >in
	local rules="--count 'WordsNature,STARTS_WITH_DIGIT=^[0-9]' --count 'WordsNature,ALL=.*'"
	rules+=" --count 'WordsNature,STARTS_WITH_LETTER=^[[:alpha:]]'"
	for reducer in 'mr-sort | mr-reduce' 'mr-reduce -s'; do
		export MR_COUNTERS=c${#reducer}
		gives "mr-map words in | $reducer $rules sum" '2013\t3\nhello\t3\nmapreduce\t3\nworld\t3\n'
		counts STARTS_WITH_DIGIT 1 STARTS_WITH_LETTER 3 ALL 4 'Map input records' 3 \
			'Map output records' 12 'Reduce input groups' 4 'Reduce input records' 12 \
			'Reduce output records' 4 'Bytes Read' 81 'Bytes Written' 35
	done
}

@test "a web log, JSON Lines and a spreadsheet each become a report" {
	printf '1.2.3.4 - - [%s/Mar/2025:01:10:00 +0200] "GET / HTTP/1.1" %s %s "-" "curl"\n' \
		04 404 10 04 200 99 04 404 5 05 500 - >access.log
	mkdir logs && mv access.log logs
	gives "mr-map --log combined --where 'status >= 400' select 'day(time), status, bytes' logs/ |
		mr-reduce -s -K2 count,sum" '2025-03-03\t404\t2\t15\n2025-03-04\t500\t1\t\n'

	printf '{"request":{"path":"%s"},"ms":%s}\n' /cart 10 / 7 /cart 30 >events.jsonl
	gives "mr-map --json -N select 'request.path, ms' events.jsonl | mr-reduce -N -s count,p95 |
		mr-format -N table" 'request.path  count  p95_ms\n------------  -----  ------
/                 1       7\n/cart             2      29\n'

	shop_as_saved
	gives "mr-map --csv -N --require 'price >= 0' select 'customer, price * (1 - discount) as net' orders.csv |
		mr-join -N customers.tsv --on customer=id --fields table.region,net | mr-reduce -N -s sum |
		mr-format -N csv" 'region,sum_net\nnorth,29.991\nsouth,5\n' 'mr-join: dropped 1 record*c9*'
}

@test "names and counts pass through every filter, also with no records" {
	shop_as_saved
	export job="mr-map --csv -N select 'customer, price' | mr-join -N --inner customers.tsv --on customer=id \
		--fields region,price | mr-combine -N count,mad | mr-partition -N -p3 -x 'mr-reduce -N -s count,mad' |
		mr-sort -N -K0 --top 1 -k count:nr | mr-format -N csv"
	gives "mr-counters run -q --counters none \"\$job\" </dev/null" ''
	gives "head -n 1 orders.csv | mr-counters run -q --counters header \"\$job\"" 'region,count,mad_price\n'
	export MR_COUNTERS=counters
	gives "mr-counters run -q \"\$job\" <orders.csv" 'region,count,mad_price\nnorth,3,3\n'
	gives "mr-counters flow | grep -o 'dropped.*'" 'dropped 1 unmatched record (20%%)\ndropped 1 filtered record (50%%)\n'
}

@test "a combiner's partial records are not taken for results" {
	printf 'a\t1\na\t2\n' | mr-combine mean >partial
	fails 1 'mr-format csv partial' 'mr-format: partial:1: a partial record*mr-reduce first'
	printf 'a\tAnn\n' >table
	fails 1 'mr-join --fields 2,table.2 table partial' 'mr-join: partial:1: a partial record*'
	fails 1 'mr-join partial table' 'mr-join: partial:1: a partial record*'
	gives 'mr-join --semi table partial | mr-reduce mean' 'a\t1.5\n'
	gives "mr-counters run -q 'mr-combine mean partial | mr-join --semi - table | mr-reduce count'" 'a\t1\n'
}

@test "a join that is cut short does not blame its records for the table's rows" {
	printf 'a\tAnn\n\nb\n' >table
	export MR_COUNTERS=counters
	try 'yes a | mr-join --skip-bad table | head -n 1'
	gives 'mr-counters flow | tail -n +3' '  |   cut short by a closed pipe\n'
}
