# The workloads of t/bench/run. Each is a call of `workload`, then one of `peer` for each rival:
#
#   workload NAME TARGET INPUT COMMAND    TARGET: how many times faster than the fastest peer
#   peer PROGRAM COMMAND [VIEW]           left out unless PROGRAM is on PATH
#
# Commands run beside the data, under LC_ALL=C. A peer's output must equal ours, or else look the
# same through VIEW, a function that filters it.
# shellcheck shell=bash disable=SC2016

cores=$(getconf _NPROCESSORS_ONLN)
sort="sort -s -t \$'\\t' --parallel=$cores"
big_sort="$sort -S 40%"

# duck FILE 'NAME: TYPE, ...' QUERY: the command for a query of the file as table t.
duck() {
	local tsv="delim '\t', quote '', escape '', header false"
	printf 'duckdb -init /dev/null -batch -bail -c %q' "
		COPY (WITH t AS (FROM read_csv('$1', columns = {$2}, delim = '\t', quote = '',
			escape = '', header = false, auto_detect = false)) $3)
		TO '/dev/stdout' (format csv, $tsv)"
}

# Peers print numbers in their own ways, and some add in binary.
rounded() {
	awk -F '\t' '{ printf "%s", $1; for (i = 2; i <= NF; i++) printf "\t%.5f", $i + 1e-7 / 3; print "" }'
}

# For a sort that is not stable: the keys in their order, and the records in any.
ties_in_any_order() {
	tee ties | cut -f1 && sort ties && rm ties
}

# Another hash makes other parts: the same records, and no key in two parts.
parts() {
	awk -F '\t' '$1 in part && part[$1] != FILENAME { exit 1 } { part[$1] = FILENAME }' parts/* &&
		sort parts/*
}

workload words 3 text.txt 'mr-map words text.txt | mr-combine sum | mr-sort | mr-reduce sum'
peer duckdb "$(duck text.txt "line: 'VARCHAR'" "SELECT w, count(*)
	FROM (SELECT unnest(string_split(line, ' ')) w FROM t) WHERE w <> '' GROUP BY w ORDER BY w")"
peer tsv-summarize "tr -s ' ' '\n' <text.txt | tail -n +2 | tsv-summarize -g 1 --count | $big_sort -k1,1"
peer mawk 'mawk '\''{ for (i = 1; i <= NF; i++) n[$i]++ } END { for (w in n) print w "\t" n[w] }'\'" \
	text.txt | $big_sort -k1,1"

workload few 5 few.tsv 'mr-reduce -s min,mean,max few.tsv'
peer duckdb "$(duck few.tsv "k: 'VARCHAR', v: 'DECIMAL(4,1)'" \
	'SELECT k, min(v), avg(v), max(v) FROM t GROUP BY k ORDER BY k')" rounded
peer tsv-summarize "tsv-summarize -g 1 --min 2 --mean 2 --max 2 few.tsv | $sort -k1,1" rounded

workload many 3 many.tsv 'mr-combine sum many.tsv | mr-sort | mr-reduce sum'
peer duckdb "$(duck many.tsv "k: 'VARCHAR', v: 'INTEGER'" \
	'SELECT k, sum(v)::BIGINT FROM t GROUP BY k ORDER BY k')"
peer tsv-summarize "tsv-summarize -g 1 --sum 2 many.tsv | $big_sort -k1,1"

workload wide 3 wide.tsv 'mr-map fields 3,7 wide.tsv | mr-reduce -s sum,count'
peer duckdb "$(duck wide.tsv "a: 'INTEGER', b: 'DATE', k: 'VARCHAR', d: 'VARCHAR', e: 'SMALLINT',
	f: 'INTEGER', v: 'DECIMAL(9,2)', h: 'VARCHAR'" \
	'SELECT k, sum(v), count(*) FROM t GROUP BY k ORDER BY k')" rounded
peer tsv-summarize "tsv-summarize -g 3 --sum 7 --count wide.tsv | $sort -k1,1" rounded

request='^([^ ]+) [^"]*"[A-Z]+ ([^ ]+) [^"]*" ([0-9]+) ([0-9]+) '
workload parse 1 access.log "mr-map parse '$request' access.log"
peer gawk "gawk -v OFS='\t' 'match(\$0, /$request/, m) { print m[1], m[2], m[3], m[4] }' access.log"
peer sed "sed -E 's/$request.*/\1\t\2\t\3\t\4/' access.log"

workload sort 7 many.tsv 'mr-sort many.tsv'
peer sort "$big_sort -k1,1 many.tsv"
peer duckdb "$(duck many.tsv "k: 'VARCHAR', v: 'INTEGER'" 'FROM t ORDER BY k')" ties_in_any_order

workload sort-urls 6 urls.tsv 'mr-sort urls.tsv'
peer sort "$big_sort -k1,1 urls.tsv"
peer duckdb "$(duck urls.tsv "k: 'VARCHAR', v: 'INTEGER'" 'FROM t ORDER BY k')" ties_in_any_order

workload sort-numeric 6 wide.tsv 'mr-sort -k7,7nr wide.tsv'
peer sort "$big_sort -k7,7nr wide.tsv"

workload sort-spilling 5 many.tsv 'mr-sort -S 32M many.tsv'
peer sort "$sort -S 32M -k1,1 many.tsv"

workload reduce 8 sorted.tsv 'mr-reduce sum sorted.tsv'
peer datamash 'datamash -g 1 sum 2 <sorted.tsv'
peer mawk 'mawk -F "\t" '\''$1 != k { if (NR > 1) print k "\t" n; k = $1; n = 0 } { n += $2 }
	END { print k "\t" n }'\'' sorted.tsv'

workload partition 3 many.tsv 'mr-partition -p 16 --force -d parts many.tsv'
peer tsv-split 'tsv-split -n 16 -k 1 --dir parts many.tsv' parts

if command -v python3 >/dev/null; then
	scripts=$(cd "${BASH_SOURCE[0]%/*}" && pwd)
	# -E, lest PYTHONUNBUFFERED make a system call of every word.
	mapper=$(printf 'python3 -E %q' "$scripts/mapper.py")
	reducer=$(printf 'python3 -E %q' "$scripts/reducer.py")
	workload python 2 book.txt "$(printf \
		'mr-map -j %s -e %q -x "mr-combine sum" book.txt | mr-sort | mr-reduce -e %q' \
		"$cores" "$mapper" "$reducer")"
	peer sort "$mapper <book.txt | $big_sort -k1,1 | $reducer"
fi

workload exec-cat 0.5 many.tsv 'mr-map -e cat many.tsv'
peer cat 'cat many.tsv | cat | cat'

workload quantiles 1 few.tsv 'mr-reduce -s median,p99 few.tsv'
peer duckdb "$(duck few.tsv "k: 'VARCHAR', v: 'DOUBLE'" 'SELECT k, q[1], q[2]
	FROM (SELECT k, quantile_cont(v, [0.5, 0.99]) q FROM t GROUP BY k) ORDER BY k')" rounded

workload distinct 1 few.tsv 'mr-reduce -s distinct few.tsv'
peer duckdb "$(duck few.tsv "k: 'VARCHAR', v: 'DECIMAL(4,1)'" \
	'SELECT k, count(DISTINCT v) FROM t GROUP BY k ORDER BY k')"

workload csv 2 quoted.csv 'mr-map --csv -H fields 3,6 quoted.csv | mr-reduce -s sum,count'
peer duckdb "$(printf 'duckdb -init /dev/null -batch -bail -c %q' "
	COPY (SELECT k, sum(v), count(*) FROM read_csv('quoted.csv', columns = {a: 'INTEGER',
		b: 'DATE', k: 'VARCHAR', d: 'VARCHAR', e: 'VARCHAR', v: 'DECIMAL(9,2)'}, delim = ',',
		quote = '\"', escape = '\"', header = true, auto_detect = false) GROUP BY k ORDER BY k)
	TO '/dev/stdout' (format csv, delim '\t', header false)")" rounded

# Hadoop is a peer if .cache/hadoop holds hadoop-streaming, hadoop-client-api and
# hadoop-client-runtime, with the jars that they depend on.
jars=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)/.cache/hadoop
job=$(printf '%q ' -input book.txt -output parts/out \
	-mapper 'awk '\''{ for (i = 1; i <= NF; i++) print $i "\t1" }'\' \
	-reducer 'awk -F "\t" '\''$1 "" != k { if (NR > 1) print k "\t" n; k = $1 ""; n = 0 } { n += $2 } END { print k "\t" n }'\')
job+='2>log && cat parts/out/part-*'
workload streaming 4 book.txt "mr-streaming $job"
if compgen -G "$jars/hadoop-streaming*.jar" >/dev/null; then
	peer java "java -cp $(printf %q "$jars/*") org.apache.hadoop.streaming.HadoopStreaming $job"
fi
