# Whole jobs for t/bench/run, each as the users of mr and of the three engines would write it.
# shellcheck shell=bash disable=SC2154 # engines.bash sets d, c and p, and t/bench/run cores

job() {
	workload "$@"
	floor 2
}

table groups.csv , true id1:text id2:text id3:text id4:int id5:int id6:int v1:int v2:int v3:float

job csv-few groups.csv 1- 'mr-map --csv -H fields id1,v1 groups.csv | mr-reduce -s sum'
in_sql 'SELECT id1, sum(v1) FROM TABLE GROUP BY 1 ORDER BY 1'
in_polars "$p.group_by('id1').agg(c('v1').sum()).sort('id1')"

job csv-many groups.csv 1-2 'mr-map --csv -H fields id3,v1,v3 groups.csv | mr-reduce -s sum:2,mean:3'
in_sql 'SELECT id3, sum(v1), avg(v3) FROM TABLE GROUP BY 1 ORDER BY 1'
in_polars "$p.group_by('id3').agg(c('v1').sum(), c('v3').mean()).sort('id3')"

job csv-median groups.csv 1-2 'mr-map --csv -H fields id1,id2,v3 groups.csv | mr-reduce -s -K2 median,stddev'
in_duckdb "SELECT id1, id2, median(v3), stddev(v3) FROM $d GROUP BY 1, 2 ORDER BY 1, 2"
in_clickhouse "SELECT id1, id2, quantileExactInclusive(0.5)(v3), stddevSamp(v3) FROM $c GROUP BY 1, 2 ORDER BY 1, 2"
in_polars "$p.group_by('id1', 'id2').agg(c('v3').median(), s=c('v3').std()).sort('id1', 'id2')"

job csv-unique groups.csv 1-3,5 'mr-map --csv -H fields id1,id2,id3,v3 groups.csv | mr-reduce -s -K3 sum,count'
in_sql 'SELECT id1, id2, id3, sum(v3), count(*) FROM TABLE GROUP BY 1, 2, 3 ORDER BY 1, 2, 3'
in_polars "$p.group_by('id1', 'id2', 'id3').agg(c('v3').sum(), pl.len()).sort('id1', 'id2', 'id3')"

job top-per-group groups.csv 1 'mr-map --csv -H fields id3,v3 groups.csv | mr-sort --top 2 -k2,2nr'
in_duckdb "SELECT id3, unnest(max(v3, 2)) FROM $d GROUP BY 1 ORDER BY 1, 2 DESC"
in_clickhouse "SELECT id3, -arrayJoin(groupArraySorted(2)(-v3)) v FROM $c GROUP BY 1 ORDER BY 1, 2 DESC"
in_polars "$p.group_by('id3').agg(c('v3').top_k(2)).explode('v3').sort('id3', 'v3', descending=[False, True])"

table lineitem.tbl '|' true orderkey:int partkey:int suppkey:int linenumber:int quantity:int price:2 \
	discount:2 tax:2 returnflag:text linestatus:text shipdate:text commitdate:text receiptdate:text \
	instruct:text shipmode:text comment:text

job tpch-q1 lineitem.tbl 1-3,10 "mr-map -t '|' -H --where 'shipdate <= \"1998-09-02\"' \
	select 'returnflag, linestatus, quantity, price, price * (1 - discount), \
	price * (1 - discount) * (1 + tax), discount' lineitem.tbl |
	mr-reduce -s -K2 sum:3-6,mean:3,mean:4,mean:7,count"
in_sql "SELECT returnflag, linestatus, sum(quantity), sum(price), sum(price * (1 - discount)),
	sum(price * (1 - discount) * (1 + tax)), avg(quantity), avg(price), avg(discount), count(*)
	FROM TABLE WHERE shipdate <= '1998-09-02' GROUP BY 1, 2 ORDER BY 1, 2"
in_polars "$p.filter(c('shipdate') <= '1998-09-02').with_columns(net=c('price') * (1 - c('discount')))
	.group_by('returnflag', 'linestatus').agg(c('quantity').sum(), c('price').sum(), c('net').sum(),
	a=(c('net') * (1 + c('tax'))).sum(), b=c('quantity').mean(), d=c('price').mean(),
	e=c('discount').mean(), n=pl.len()).sort('returnflag', 'linestatus')"

# The engines read a log fastest as CSV with spaces.
log_columns=(ip:text a:text b:text t:text z:text r:text s:int n:int f:text u:text)
table combined.log ' ' false "${log_columns[@]}"

job log-errors combined.log 1- "mr-map --log combined --where 'status >= 400' \
	select 'day(time), status, bytes' combined.log | mr-reduce -s -K2 count,sum"
rest='s, count(*), sum(n) FROM TABLE WHERE s >= 400 GROUP BY 1, 2 ORDER BY 1, 2'
in_duckdb "SELECT (strptime(t || z, '[%d/%b/%Y:%H:%M:%S%z]') AT TIME ZONE 'UTC')::DATE, ${rest/TABLE/$d}"
in_clickhouse "SELECT toDate(parseDateTime(t || z, '[%d/%b/%Y:%H:%i:%s%z]', 'UTC')), ${rest/TABLE/$c}"
in_polars "$p.filter(c('s') >= 400)
	.group_by((c('t') + c('z')).str.to_datetime('[%d/%b/%Y:%H:%M:%S%z]').dt.date(), 's')
	.agg(pl.len(), c('n').sum()).sort('t', 's')"

# mr waits on the system's gzip, and may take 1.4 times as long as that.
table 'logs/*.gz' ' ' false "${log_columns[@]}"
workload log-gzip 'logs/*' 1- 'mr-map --log combined fields ip,bytes logs | mr-reduce -s count,sum'
floor 0.72 gzip
yardstick gzip "echo logs/* | xargs -n 1 -P $cores gzip -dc"
in_sql 'SELECT ip, count(*), sum(n) FROM TABLE GROUP BY 1 ORDER BY 1'
in_polars "$p.group_by('ip').agg(pl.len(), c('n').sum()).sort('ip')"

table combined.log '\t' false line:text
pattern=\''"[A-Z]+ /([^/ ]+)[^"]*" [0-9]+ ([0-9]+)'\'
job log-regex combined.log 1- "mr-map parse $pattern combined.log | mr-reduce -s count,sum"
in_duckdb "SELECT m.p, count(*), sum(m.n::BIGINT)
	FROM (SELECT regexp_extract(line, $pattern, ['p', 'n']) m FROM $d) GROUP BY 1 ORDER BY 1"
in_clickhouse "SELECT m[1], count(*), sum(toInt64(m[2]))
	FROM (SELECT extractGroups(line, $pattern) m FROM file('combined.log', LineAsString)) GROUP BY 1 ORDER BY 1"
in_polars "$p.select(c('line').str.extract_groups($pattern)).unnest('line')
	.group_by('1').agg(pl.len(), c('2').cast(pl.Int64).sum()).sort('1')"

job json events.jsonl 1-2 "mr-map --json --where 'level == \"info\"' fields request.path,ms events.jsonl |
	mr-reduce -s count,p95"
rest="WHERE level = 'info' GROUP BY 1 ORDER BY 1"
in_duckdb "SELECT request.path, count(*), quantile_cont(ms, 0.95) FROM read_ndjson('events.jsonl',
	columns = {level: 'VARCHAR', request: 'STRUCT(path VARCHAR)', ms: 'DOUBLE'}) $rest"
in_clickhouse "SELECT request.path, count(*), quantileExactInclusive(0.95)(ms)
	FROM file('events.jsonl', JSONEachRow, 'level String, request Tuple(path String), ms Float64') $rest"
in_polars "pl.scan_ndjson('events.jsonl',
	schema={'level': pl.String, 'request': pl.Struct({'path': pl.String}), 'ms': pl.Float64})
	.filter(c('level') == 'info').group_by(c('request').struct.field('path'))
	.agg(pl.len(), c('ms').quantile(0.95, 'linear')).sort('path')"

table uuids.tsv '\t' false k:text v:15
job long-keys uuids.tsv 1 'mr-reduce -s sum uuids.tsv'
in_sql 'SELECT k, sum(v) FROM TABLE GROUP BY 1 ORDER BY 1'
in_polars "$p.group_by('k').agg(c('v').sum()).sort('k')"

table paths.txt '\t' false line:text
job top-ten paths.txt 1- 'mr-reduce -s count paths.txt | mr-sort -k2,2nr --head 10'
c="file('paths.txt', LineAsString)"
in_sql 'SELECT line, count(*) FROM TABLE GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10'
in_polars "$p.group_by('line').len().sort('len', 'line', descending=[True, False]).head(10)"

# join_orders KEY: the orders' amounts by the column g of the last table.
join_orders() {
	local rest="y USING ($1) GROUP BY 1 ORDER BY 1" other_d=$d other_c=$c other_p=$p
	table orders.tsv '\t' false customer:text id:text day:text amount:2
	in_duckdb "SELECT g, count(*), sum(amount) FROM $d x JOIN $other_d $rest"
	in_clickhouse "SELECT g, count(*), sum(amount) FROM $c x JOIN $other_c $rest"
	in_polars "$p.join($other_p, on='$1').group_by('g').agg(pl.len(), c('amount').sum()).sort('g')"
}

table customers.tsv '\t' false customer:text g:text name:text
job lookup 'orders.tsv customers.tsv' 1-2 \
	'mr-join customers.tsv --inner --fields table.2,4 orders.tsv | mr-reduce -s count,sum'
join_orders customer

table payments.tsv '\t' false id:text g:text n:int
job big-join 'orders.tsv payments.tsv' 1-2 \
	'mr-join payments.tsv --on 2=1 --fields table.2,4 orders.tsv | mr-reduce -s count,sum'
join_orders id
