# Single stages and short pipelines for t/bench/run, against the tools that they replace.
# shellcheck shell=bash disable=SC2016,SC2154 # engines.bash sets d, c and p, and t/bench/run cores

sort="sort -s -t \$'\\t' --parallel=$cores"
big_sort="$sort -S 40%"

# For a sort that is not stable: the keys in their order, and the records in any.
ties_in_any_order() {
	tee ties | cut -f "${1:-1}" | cksum && mr-sort -k1 ties | cksum && rm ties
}

prices_in_order() {
	ties_in_any_order 7
}

# Another hash makes other parts: the same records, and each key in as many parts.
parts() {
	find parts -type f ! -name '_*' -exec cat {} + | mr-sort -k1 | cksum &&
		find parts -type f ! -name '_*' -print0 | xargs -0 -n 1 mr-sort -u -k1,1 | wc -l
}

table text.txt '\t' false line:text
workload words text.txt 1- 'mr-map words text.txt | mr-combine sum | mr-sort | mr-reduce sum'
floor 3 DuckDB tsv-summarize mawk
rest="WHERE w <> '' GROUP BY w ORDER BY w"
in_duckdb "SELECT w, count(*) FROM (SELECT unnest(string_split(line, ' ')) w FROM $d) $rest"
in_clickhouse "SELECT arrayJoin(splitByChar(' ', line)) w, count(*) FROM file('text.txt', LineAsString) $rest"
in_polars "$p.select(w=c('line').str.split(' ')).explode('w').filter(c('w') != '').group_by('w').len().sort('w')"
peer tsv-summarize "tr -s ' ' '\n' <text.txt | tail -n +2 | tsv-summarize -g 1 --count | $big_sort -k1,1"
peer mawk 'mawk '\''{ for (i = 1; i <= NF; i++) n[$i]++ } END { for (w in n) print w "\t" n[w] }'\'" \
	text.txt | $big_sort -k1,1"

table few.tsv '\t' false k:text v:1
workload few few.tsv 1 'mr-reduce -s min,mean,max few.tsv'
floor 5 DuckDB tsv-summarize
in_sql 'SELECT k, min(v), avg(v), max(v) FROM TABLE GROUP BY k ORDER BY k'
in_polars "$p.group_by('k').agg(c('v').min(), a=c('v').mean(), b=c('v').max()).sort('k')"
peer tsv-summarize "tsv-summarize -g 1 --min 2 --mean 2 --max 2 few.tsv | $sort -k1,1"

table many.tsv '\t' false k:text v:int
workload many many.tsv 1- 'mr-combine sum many.tsv | mr-sort | mr-reduce sum'
floor 3 DuckDB tsv-summarize
in_sql 'SELECT k, sum(v)::BIGINT FROM TABLE GROUP BY k ORDER BY k'
in_polars "$p.group_by('k').agg(c('v').sum()).sort('k')"
peer tsv-summarize "tsv-summarize -g 1 --sum 2 many.tsv | $big_sort -k1,1"

table wide.tsv '\t' false a:int b:text k:text d:text e:int f:int v:2 h:text
workload wide wide.tsv 1,3 'mr-map fields 3,7 wide.tsv | mr-reduce -s sum,count'
floor 3 DuckDB tsv-summarize
in_sql 'SELECT k, sum(v), count(*) FROM TABLE GROUP BY k ORDER BY k'
in_polars "$p.group_by('k').agg(c('v').sum(), pl.len()).sort('k')"
peer tsv-summarize "tsv-summarize -g 3 --sum 7 --count wide.tsv | $sort -k1,1"

# sort_by_key NAME FILE FLOOR
sort_by_key() {
	table "$2" '\t' false k:text v:int
	workload "$1" "$2" 1- "mr-sort $2"
	floor "$3" sort DuckDB
	in_sql 'SELECT * FROM TABLE ORDER BY k' ties_in_any_order
	in_polars "$p.sort('k')" ties_in_any_order
	peer sort "$big_sort -k1,1 $2"
}

sort_by_key sort many.tsv 7
sort_by_key sort-urls urls.tsv 6

table wide.tsv '\t' false a:int b:text k:text d:text e:int f:int v:text h:text
workload sort-numeric wide.tsv 1- 'mr-sort -k7,7nr wide.tsv'
floor 6 sort
in_clickhouse "SELECT * FROM $c ORDER BY toFloat64(v) DESC" prices_in_order
in_polars "$p.sort(c('v').cast(pl.Float64), descending=True)" prices_in_order
peer sort "$big_sort -k7,7nr wide.tsv"

# Polars cannot be held to a size, and sorts in memory.
table many.tsv '\t' false k:text v:int
workload sort-spilling many.tsv 1- 'mr-sort -S 32M many.tsv'
floor 5 sort
in_clickhouse "SELECT * FROM $c ORDER BY k SETTINGS max_bytes_before_external_sort = 33554432,
	max_bytes_ratio_before_external_sort = 0" ties_in_any_order
in_polars "$p.sort('k')" ties_in_any_order
peer sort "$sort -S 32M -k1,1 many.tsv"

table sorted.tsv '\t' false k:text v:int
workload reduce sorted.tsv 1- 'mr-reduce sum sorted.tsv'
floor 8 datamash mawk
in_clickhouse "SELECT k, sum(v) FROM $c GROUP BY k ORDER BY k"
in_polars "$p.set_sorted('k').group_by('k', maintain_order=True).agg(c('v').sum())"
peer datamash 'datamash -g 1 sum 2 <sorted.tsv'
peer mawk 'mawk -F "\t" '\''$1 != k { if (NR > 1) print k "\t" n; k = $1; n = 0 } { n += $2 }
	END { print k "\t" n }'\'' sorted.tsv'

table many.tsv '\t' false k:text v:int
workload partition many.tsv 1- 'mr-partition -p 16 --force -d parts many.tsv'
floor 3 tsv-split
in_clickhouse "INSERT INTO FUNCTION file('parts/{_partition_id}', TSVRaw, 'k String, v Int32')
	PARTITION BY cityHash64(k) % 16 SELECT * FROM $c" parts
in_polars "$p" parts "pl.PartitionBy('parts', key={'part': c('k').hash() % 16}, include_key=False)"
peer tsv-split 'tsv-split -n 16 -k 1 --dir parts many.tsv' parts
