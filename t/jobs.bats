#!/usr/bin/env bats
# Whole jobs, against the figures that Hadoop gives for them.
load helpers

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
