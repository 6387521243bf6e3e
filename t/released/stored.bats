# What the released tools stored, in the hands of these. t/released/run sets RELEASED and MR_INCLUDE.

load ../helpers

AGGREGATES=count,sum,min,max,mean,var,stddev,median,p90,first:3,last:3,list:3,distinct:3,unique:3,mode:3

# released 'PIPELINE': runs it with the released tools.
released() {
	PATH=$RELEASED/bin:$PATH MAKEFLAGS=-I${RELEASED// /\\ }/src bash -o pipefail -c "$1" 3>&-
}
export -f released

# records FIRST LAST
records() {
	awk -v first="$1" -v last="$2" 'BEGIN {
		split("plain|a,b|50%|x:y|caf\303\251|two words|", texts, "|")
		for (i = first; i <= last; i++)
			printf "k%d\t%s\t%s\n", i % 37, i % 11 ? i * 7919 % 1000 / 8 - 40 : "", texts[i % 7 + 1]
	}'
}

# job [LINE...]: sums logs/* in three parts; its reducer fails while ./down exists.
job() {
	mkdir logs
	printf 'a 1\nb 2\noops\nc 3\n' >logs/1
	printf 'a 10\nd 4\n' | gzip >logs/2.gz
	printf '%s\n' 'MR_INPUT = logs' 'MR_MAP = mr-map --rejects bad -w fields 1,2' 'MR_PARTS = 3' \
		'MR_COMBINE = mr-combine sum,mean' 'MR_OUTPUT = out' \
		'MR_REDUCE = test ! -e down && mr-reduce sum,mean' "$@" 'include mr.mk' >Makefile
	export MAKEFLAGS=-I${MR_INCLUDE// /\\ }
}

# makes 'SORTED OUTPUT' RECORDS_READ
makes() {
	gives 'make -s -j2 && sort out/part-*' "$1" '*'
	gives 'cat bad' 'logs/1\t3\tMissing field\toops\n'
	MR_COUNTERS=out/_counters counts 'Map input records' "$2" 'Bad Records,' 1
	[[ -e out/_SUCCESS ]]
}

@test "a counter file keeps every count, and takes more" {
	export MR_COUNTERS=c
	printf 'a 1\nb 2\noops\na 3\n' >in
	released 'mr-counters run -q "mr-map -w --skip-bad fields 1,2 in | mr-combine sum |
		mr-partition -p 2 -x \"mr-sort | mr-reduce sum\"" && mr-counters add "Mine,a b" 7
		mr-counters show --format tsv | sort >wanted' >out 2>err
	grep -q 'Reduce output records' wanted
	gives 'mr-counters show --format tsv | sort | comm -13 - wanted' ''
	gives 'mr-counters flow | grep -o "mr-[a-z]*" | grep -v counters | sort -u' \
		'mr-combine\nmr-map\nmr-partition\nmr-reduce\nmr-sort\n'
	gives 'mr-map words in >/dev/null && mr-counters add "Mine,a b" 5' ''
	counts 'Map input records' 8 'Mine,a b' 12 'Bad Records,' 1 'Reduce output records' 2
}

@test "counter files of both ages add up when joined, in either order" {
	released 'seq 3 | mr-map --counters old lines' >out
	seq 4 | mr-map --counters new lines >out
	gives 'cat old new >c; mr-counters get --counters c MAP_INPUT_RECORDS' '7\n'
	gives 'cat new old >c; mr-counters get --counters c MAP_INPUT_RECORDS' '7\n'
}

@test "a stage that failed is still known to have failed" {
	fails 1 "released 'echo a | mr-map --counters c fields 2'" '*missing field*'
	gives 'mr-counters show c >/dev/null' '' '*mr-map*failed*'
}

@test "partial records reduce, combine again, and mix with raw and fresh ones" {
	records 1 600 >a
	records 601 900 >b
	records 901 1000 >c
	local options
	for options in "$AGGREGATES" sum,count mean '-K0 count,mean:2,list:3' '-K2 count,mode:3'; do
		released "mr-combine $options a >partial && mr-reduce -s $options a b c >wanted"
		grep -q mr-partial/1 partial
		same "mr-combine $options b | mr-reduce -s $options partial - c" 'cat wanted'
		same "mr-combine $options partial b | mr-reduce -s $options - c" 'cat wanted'
	done
}

@test "partial records of Hadoop's aggregate reduce" {
	printf '%s\t%s\n' LongValueSum:a 1 LongValueSum:a 2 UniqValueCount:b x UniqValueCount:b y \
		ValueHistogram:c x ValueHistogram:c x DoubleValueSum:d 0.5 StringValueMax:e z >in
	released 'mr-combine aggregate in >partial && mr-reduce -s aggregate in in >wanted'
	same 'mr-reduce -s aggregate partial in' 'cat wanted'
}

@test "every key goes to the part that it went to" {
	{ records 1 300 && seq 300 && printf '%s\n' '' $'\tx' $'\377\376\tx' "$(seq -s - 200)"; } >in
	local options
	for options in '-p 2' '-p 7' '-p 1000' '-p 7 -K2' '-p 7 -k2,2' '-p 7 -k1.2,1.3' '-p 5 --range'; do
		same "mr-partition $options in" "released 'mr-partition $options in'"
	done
}

@test "every key and part goes to the file that it went to" {
	printf '%s\t1\n' a A a/b .. .hidden _SUCCESS -x 'a b' 50% '' $'caf\303\251' $'\377' $'\033[m' >in
	local options
	for options in --by-key '-p 3'; do
		rm -rf old new
		released "mr-partition $options -d old in"
		gives "mr-partition $options -d new in && diff -r old new" ''
		same 'mr-sort old' "released 'mr-sort old'"
		gives "mr-partition $options --force -d old in && diff -r old new" ''
	done
}

@test "mr.mk takes over a finished job, and follows its inputs" {
	job
	released 'make -s' 2>err
	makes 'a\t11\t5.5\nb\t2\t2\nc\t3\t3\nd\t4\t4\n' 6
	rm logs/2.gz
	makes 'a\t1\t1\nb\t2\t2\nc\t3\t3\n' 4
}

@test "mr.mk adds an input to a finished job" {
	job
	released 'make -s' 2>err
	echo 'b 4' >logs/3
	makes 'a\t11\t5.5\nb\t6\t3\nc\t3\t3\nd\t4\t4\n' 7
}

@test "mr.mk finishes a job that stopped after its maps" {
	job
	touch down
	fails 2 "released 'make -s'" '*reduce 0 failed*'
	rm down
	makes 'a\t11\t5.5\nb\t2\t2\nc\t3\t3\nd\t4\t4\n' 6
}

@test "mr.mk finishes a job that stopped after its reduces" {
	job 'MR_CHECK = $(CHECK)'
	fails 2 "released \"make -s CHECK='MAP_INPUT_RECORDS -eq 0'\"" '*MR_CHECK failed*'
	makes 'a\t11\t5.5\nb\t2\t2\nc\t3\t3\nd\t4\t4\n' 6
}

@test "mr.mk does not stand by a wrong mean that was published" {
	job 'MR_COMBINE = mr-combine sum'
	echo 'b 3' >>logs/1
	released 'make -s' 2>err
	grep -q $'^b\t5\t5$' out/part-*
	fails 2 'make -s' '*mr-combine*'
}

@test "mr.mk does not stand by a map that lost the end of a damaged input" {
	job
	{ echo 'e 1' | bzip2 && printf X && echo 'f 1' | bzip2 | tail -c +2; } >logs/3.bz2
	released 'make -s' 2>err
	fails 2 'make -s' '*3.bz2*'
}
