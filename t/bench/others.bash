# Further workloads for t/bench/run: quoted fields, and users' own programs.
# shellcheck shell=bash disable=SC2016,SC2154 # the files before this one set the variables

table quoted.csv , true id:int date:text city:text customer:text note:text amount:2
workload quoted-csv quoted.csv 1,3 'mr-map --csv -H fields 3,6 quoted.csv | mr-reduce -s sum,count'
floor 2 DuckDB
in_sql 'SELECT city, sum(amount), count(*) FROM TABLE GROUP BY 1 ORDER BY 1'
in_polars "$p.group_by('city').agg(c('amount').sum(), pl.len()).sort('city')"

if is_installed python3; then
	# -E, lest PYTHONUNBUFFERED make a system call of every word.
	mapper=$(printf 'python3 -E %q' "$here/mapper.py")
	reducer=$(printf 'python3 -E %q' "$here/reducer.py")
	workload python book.txt 1- "$(printf \
		'mr-map -j %s -e %q -x "mr-combine sum" book.txt | mr-sort | mr-reduce -e %q' \
		"$cores" "$mapper" "$reducer")"
	floor 2
	peer sort "$mapper <book.txt | $big_sort -k1,1 | $reducer"
fi

workload exec-cat many.tsv 1- 'mr-map -e cat many.tsv'
floor 0.5
peer cat 'cat many.tsv | cat | cat'

# Hadoop is a peer if .cache/hadoop holds hadoop-streaming, hadoop-client-api and
# hadoop-client-runtime, with the jars that they depend on.
jars=$root/.cache/hadoop
job=$(printf '%q ' -input book.txt -output parts/out \
	-mapper 'awk '\''{ for (i = 1; i <= NF; i++) print $i "\t1" }'\' \
	-reducer 'awk -F "\t" '\''$1 "" != k { if (NR > 1) print k "\t" n; k = $1 ""; n = 0 } { n += $2 } END { print k "\t" n }'\')
job+='2>log && cat parts/out/part-*'
workload streaming book.txt 1- "mr-streaming $job"
floor 4
if compgen -G "$jars/hadoop-streaming*.jar" >/dev/null; then
	peer java "java -cp $(printf %q "$jars/*") org.apache.hadoop.streaming.HadoopStreaming $job"
fi
