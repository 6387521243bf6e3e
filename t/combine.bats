#!/usr/bin/env bats
# mr-combine: plain and partial records.
load helpers

@test "sums, minima and maxima of their own fields are plain records" {
	gives "printf 'b\t1\na\t2\nb\t3\n' | mr-combine sum" 'b\t4\na\t2\n'
	gives "printf 'a\t1\t5\t\na\t2\t4\t\n' | mr-combine sum:2,min:3,max:4" 'a\t3\t4\t\n'
}

@test "a mean of means is the mean, after any number of passes" {
	printf 'a\t1\na\t2\n' >one
	printf 'a\t9\n' >two
	gives 'cat one two | mr-reduce mean' 'a\t4\n'
	gives '{ mr-combine mean one; cat two; } | mr-reduce mean' 'a\t4\n'
	gives '{ mr-combine mean one; mr-combine mean two; } | mr-combine mean | mr-reduce mean' 'a\t4\n'
}

@test "a sum that a reducer would misread travels as a partial record" {
	printf 'a\t1e999\na\t1e-999\n' >long
	same 'mr-combine sum long | mr-reduce sum' 'mr-reduce sum long'
	gives "printf 'a\t-2\na\t1\n' | mr-combine --missing -1 sum | mr-reduce --missing -1 sum" 'a\t-1\n'
	gives "printf ' \n' | mr-combine -K0 sum | mr-reduce -K0 sum" '\n'
}

@test "partial records are refused by other aggregates, keys and versions" {
	printf 'a\tb\t1\n' | mr-combine -K2 count >partial
	fails 1 'mr-reduce -K2 sum partial' "*partial:1: a partial record made for '-K2 count', not for '-K2 sum:3'*"
	fails 1 'mr-reduce count partial' "*made for '-K2 count', not for '-K1 count'*"
	fails 1 "sed 's,l/1,l/2,' partial | mr-reduce -K2 count" '*another version*'
	fails 1 'cut -f2- partial | mr-reduce -K2 count' '*were moved*'
	fails 1 'cut -f1-4 partial | mr-reduce -K2 count' '*damaged partial record*'
	fails 1 "sed 's/1:/0:/' partial | mr-reduce -K2 --skip-bad count" '*damaged partial record*'
	fails 1 "printf 'a\t1\na\t3\n' | mr-combine var | sed 's/:4 10/:4 1/' | mr-reduce var" \
		'*damaged partial record*'
}

@test "version 1 partial records still open" {
	local big=1000000000000000000000000000000
	gives "mr-reduce count,sum,min,max,mean '$FIXTURES/partial-v1.tsv'" \
		"a\t2\t3.5\t1\t2.5\t1.75\nb\t1\t\t\t\t\nc:,%%\t1\t$big\t$big\t$big\t$big\n"
}

@test "it flushes instead of using the disk" {
	seq 20000 >in
	gives 'cat in in | mr-combine -S 16K -T missing count | mr-reduce -s count | cut -f2 | uniq' '2\n'
}

@test "on one thread, or inside a Hadoop task, sorted keys stay sorted past a flush" {
	seq 100000 140000 | mr-map words >in
	gives 'mapreduce_task_id=t mr-combine -S 256K sum in | cmp - in' ''
	gives 'mr-combine -j1 -S 256K sum in | cmp - in' ''
}

@test "a table that outgrows the cache still finds every key, short or long" {
	awk 'BEGIN { for (i = 0; i < 210000; i++) { n = i * 7919 % 70001
		print (n % 3 ? "" : "a-prefix-too-long-to-pack-") n "\t" i % 7 } }' >in
	awk '{ sum[$1] += $2 } END { for (key in sum) print key "\t" sum[key] }' in | sort >sums
	for jobs in 1 2; do
		same "mr-combine -j$jobs sum in | sort" 'cat sums'
		same "mr-reduce -s -j$jobs sum in" 'cat sums'
	done
}

# Among this many, some 30 pairs agree in the 32 bits of the hash that a table keeps.
@test "long keys of one size and hash stay apart" {
	seq -f 'a-key-too-long-to-pack-%06g' 500000 >in
	gives 'mr-combine -j1 count in | grep -c .' '500000\n'
}

@test "keys that threads fold by themselves keep their sums and their order, early or late" {
	awk 'BEGIN {
		OFS = "\t"
		for (i = 0; i < 120000; i++) {
			hot = i < 20000 || i > 100000
			print hot ? substr("a key of some length, and then a good deal more to it", i % 53) : i, i % 7 - 2
		}
	}' >in
	awk -F '\t' '!($1 in sum) { keys[n++] = $1 } { sum[$1] += $2 }
		END { for (i = 0; i < n; i++) print keys[i] "\t" sum[keys[i]] }' in >sums
	same 'mr-combine -j2 -S 1G sum in' 'cat sums'
	same 'mr-combine -j16 -S 1G sum in' 'cat sums'
	same 'mr-reduce -j16 -S 1G -s var,range,count,textmin in' 'mr-sort in | mr-reduce var,range,count,textmin'
}

@test "sums that outgrow a thread's own table within a block lose no record" {
	for value in 1 1e-999 1e999; do seq 3000 | awk -v value=$value '{ print $1 "\t" value }'; done >in
	same 'mr-reduce -j2 -S 24M -s count,sum in | cksum' 'mr-reduce -j1 -s count,sum in | cksum'
}
