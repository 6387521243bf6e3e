# The query engines among the peers of t/bench/run: duckdb on PATH, Polars in python3, and
# ClickHouse as chdb in node (see NODE_PATH). Each prints TSV, and leaves in the file `seconds` how
# long the query took, without the engine's start-up.
# shellcheck shell=bash disable=SC2034 # the workloads use d, c and p

has_polars=false has_clickhouse=false
! python3 -c 'import polars' 2>/dev/null || has_polars=true
! node -e 'require.resolve("chdb")' 2>/dev/null || has_clickhouse=true

is_installed() {
	case $1 in
	DuckDB) command -v duckdb ;;
	Polars) $has_polars ;;
	ClickHouse) $has_clickhouse ;;
	*) command -v "$1" ;;
	esac >/dev/null
}

# table FILE SEPARATOR HAS_HEADER NAME:TYPE...: sets $d, $c and $p to that table in DuckDB,
# ClickHouse and Polars. A TYPE is text, int, float, or the places of a decimal, which Polars
# reads faster as a float. Only a file with tabs has no quoting.
table() {
	local column name format=CSV mark='"' polars_mark="'\"'" header=False
	d='' c='' p='' clickhouse_setup=''
	for column in "${@:4}"; do
		name=${column%:*}
		case ${column#*:} in
		text) d+="$name: 'VARCHAR'," c+="$name String," p+="'$name': pl.String," ;;
		int) d+="$name: 'INTEGER'," c+="$name Int32," p+="'$name': pl.Int64," ;;
		float) d+="$name: 'DOUBLE'," c+="$name Float64," p+="'$name': pl.Float64," ;;
		*) d+="$name: 'DECIMAL(18,${column#*:})'," c+="$name Decimal64(${column#*:})," p+="'$name': pl.Float64," ;;
		esac
	done
	if [[ $2 == '\t' ]]; then
		format=TSVRaw mark='' polars_mark=None
	else
		clickhouse_setup="SET format_csv_delimiter = '$2', input_format_csv_allow_whitespace_or_tab_as_delimiter = 1;"
	fi
	! $3 || format+=WithNames header=True
	d="read_csv('$1', delim = '$2', header = $3, quote = '$mark', escape = '$mark', auto_detect = false, columns = {$d})"
	c="file('$1', $format, '${c%,}')"
	p="pl.scan_csv('$1', separator='$2', has_header=$header, quote_char=$polars_mark, schema={$p})"
}

# in_duckdb QUERY [VIEW]
in_duckdb() {
	peer DuckDB "$(printf 'duckdb -init /dev/null -batch -bail -c %q' "
		SET VARIABLE start = epoch_us(now());
		COPY ($1) TO '/dev/stdout' (format csv, delim '\t', quote '', escape '', header false);
		COPY (SELECT (epoch_us(now()) - getvariable('start')) / 1e6) TO 'seconds' (header false)")" "${@:2}"
}

# in_clickhouse STATEMENT [VIEW]
in_clickhouse() {
	local statement=$1
	[[ $1 == INSERT* ]] || statement+=" INTO OUTFILE '/dev/stdout' APPEND FORMAT TSVRaw"
	peer ClickHouse "$(printf 'node -e %q %q' "
		const db = require('chdb')
		db.query('SELECT 1')
		const start = performance.now()
		db.query(process.argv[1])
		require('fs').writeFileSync('seconds', String((performance.now() - start) / 1000))" \
		"$clickhouse_setup $statement")" "${@:2}"
}

# in_polars FRAME [VIEW [TARGET]]
in_polars() {
	peer Polars "$(printf 'python3 -W ignore -c %q' "import polars as pl, time
c = pl.col
pl.LazyFrame({'a': [1]}).group_by('a').len().collect(engine='streaming')
start = time.perf_counter()
($1).sink_csv(${3:-"'/dev/stdout'"}, separator='\t', include_header=False, quote_style='never')
print(time.perf_counter() - start, file=open('seconds', 'w'))")" "${2:-}"
}

# in_sql QUERY [VIEW]: for both dialects, with the table named TABLE.
in_sql() {
	in_duckdb "${1/TABLE/$d}" "${@:2}"
	in_clickhouse "${1/TABLE/$c}" "${@:2}"
}
