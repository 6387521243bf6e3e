#!/usr/bin/env bats
load helpers

# Some records are longer than a part's buffer.
records() {
	awk -v count="$1" 'BEGIN {
		srand(1)
		for (long = "x"; length(long) < 300000;) long = long long
		for (i = 0; i < count; i++)
			printf "k%d\t%d\t%s\n", rand() * 50000, i, substr(long, 1, i % 9000 ? rand() * 40 : 300000)
	}'
}

# Prints a directory as mr-partition would without -d, part after part.
labelled() {
	(cd "$1" && awk '{ print substr(FILENAME, 6) + 0 "\t" $0 }' part-*)
}

@test "every key goes where Hadoop's HashPartitioner sends it" {
	awk -F'\t' '{ file = "keys." $2; print >>file; close(file) }' "$FIXTURES/hash-partition.tsv"
	for file in keys.*; do
		mr-partition -p "${file#keys.}" "$file"
	done >out
	gives "awk -F'\t' '\$1 == \$4 { right++ } END { print right, NR }' out" '600 600\n'
}

@test "-K hashes the first fields with their tabs" {
	# The hash of a<tab>b is 31^3 + 97 * 31^2 + 9 * 31 + 98 = 123385.
	printf 'a\tb\tc\na\tb\na\n' >in
	gives 'mr-partition -p 1000 -K 2 in | cut -f1' '385\n385\n128\n'
	gives 'mr-partition -p 1000 -K 0 in | cut -f1' '1\n1\n1\n'
}

@test "records pass unchanged and in order" {
	gives "printf 'a\tp\n\na\tp\tq\0\tr' | mr-partition -p 100000" '128\ta\tp\n1\t\n128\ta\tp\tq\0\tr\n'
	records 30000 >in
	same 'mr-partition -p 7 -j4 -S 1M in | cut -f2-' 'cat in'
}

@test "-d holds the same records, whatever the threads and memory" {
	records 30000 >in
	mr-partition -p 7 -j1 in | sort -s -n -k1,1 >wanted
	for options in -j1 -j4 '-j3 -S 1M'; do
		gives "cat in | mr-partition -p 7 --force -d out $options" ''
		labelled out | cmp - wanted
	done
	no_temp_files
}

@test "-d makes empty parts and _SUCCESS, in a new or empty directory" {
	mkdir empty
	for directory in new/ empty; do
		gives "mr-partition -p 2 -d $directory </dev/null && ls -A $directory && cat $directory/*" \
			'_SUCCESS\npart-00000\npart-00001\n'
	done
}

@test "10,000 parts need few descriptors" {
	records 30000 >in
	gives 'ulimit -n 64; mr-partition -p 10000 -j4 -S 1M -d out in' ''
	gives 'ls out | grep -c part-' '10000\n'
	mr-partition -p 10000 in | sort -s -n -k1,1 >wanted
	labelled out | cmp - wanted
}

@test "--force replaces an earlier output, which may be the input" {
	echo a | mr-partition -p 3 -d out
	fails 2 'echo b | mr-partition -p 1 -d out' 'mr-partition: out: the directory is not empty; *--force'
	touch out/{_PENDING,_counters,.part-00000.crc,._SUCCESS.crc,part-00007.txt}
	chmod 750 out
	gives 'mr-partition -p 1 -d out --force out && ls -A out && cat out/*' '_SUCCESS\npart-00000\na\n'
	gives 'ls -ld out | cut -c1-10' 'drwxr-x---\n'
	no_temp_files
}

@test "--force replaces nothing else" {
	echo a | mr-partition -p 1 -d out
	for name in notes part-1 part-00001x .notes.crc; do
		touch "out/$name"
		fails 2 'echo b | mr-partition -p 1 -d out --force' "mr-partition: out: '$name' is not part of *"
		rm "out/$name"
	done
	mkdir out/part-00001
	fails 2 'echo b | mr-partition -p 1 -d out --force' "*'part-00001' is not part of *"
	fails 2 'echo b | mr-partition -p 1 -d out/part-00000 --force' '*cannot use as the output directory*'
	gives 'cat out/part-00000' 'a\n'
	no_temp_files
}

@test "a file that arrives during the job is not replaced" {
	echo a | mr-partition -p 1 -d out
	fails 2 '{ seq 500000; touch out/notes; } | mr-partition -p 1 -d out --force' "*'notes' is not part of *"
	gives 'cat out/notes out/part-00000' 'a\n'
	no_temp_files
}

@test "a failed write leaves the earlier output" {
	echo a | mr-partition -p 1 -d out
	seq 100000 >in
	fails 2 'ulimit -f 8; mr-partition -p 1 -d out --force in' 'mr-partition: out/part-00000: *'
	gives 'cat out/*' 'a\n'
	no_temp_files
}

@test "records, bytes and the largest parts are reported" {
	export MR_COUNTERS=counters
	gives "printf 'a\nb\na\n' | mr-partition -p 100 -d out --trace" '' \
		$'mr-partition: emit 28\ta\nmr-partition: emit 29\tb\nmr-partition: emit 28\ta'
	counts FILE_BYTES_WRITTEN 6
	grep -q "${TAB}parts${TAB}100" counters
	grep -q "${TAB}part part-00028${TAB}2" counters
	gives "grep -c 'part part-' counters" '64\n'
}

@test "wrong usage" {
	fails 2 'mr-partition' '*give -p N'
	fails 2 'mr-partition -p 0' 'mr-partition: -p*'
	fails 2 'mr-partition -p 100001' 'mr-partition: -p*'
	fails 2 'mr-partition -p 2 -d a -o b' '*do not go together'
	fails 2 'mr-partition -p 2 --force' '*needs -d DIR'
	fails 2 'mr-partition -p 2 -d . /dev/null' '*current directory*'
	fails 2 'mr-partition -p 2 -d no/out /dev/null' 'mr-partition: no: *'
}

@test "--adopt publishes a script's directory as it is, and replaces only an earlier output" {
	mkdir one two three
	echo 1 >one/part-00000 && echo 2 >two/part-00001
	gives 'mr-partition --adopt one -d out && ls out' 'part-00000\n'
	fails 2 'mr-partition --adopt two -d out' '*not empty*'
	fails 2 'mr-partition --adopt two' '*needs -d DIR'
	fails 2 'mr-partition --adopt missing --force -d out' '*cannot move missing*'
	gives 'mr-partition --adopt two --force -d out && ls out' 'part-00001\n'
	touch out/mine
	fails 2 'mr-partition --adopt three --force -d out' "*'mine' is not part of an earlier output*"
	[[ ! -e one && ! -e two && -d three ]]
	no_temp_files
}
