#!/usr/bin/env bats
# mr-partition -x, --retries, --tagged and --by-key.
# shellcheck disable=SC2016 # the pipelines expand their own variables

load helpers

@test "-x runs a task for each part, empty ones too, and prints in part order" {
	printf 'a\t1\nb\t2\na\t3\n' >in
	gives "mr-partition -p 2 -j 2 -x 'mr-reduce -s sum' in" 'a\t4\nb\t2\n'
	gives "mr-partition -p 3 -j 3 -x 'echo \$mapreduce_task_partition' </dev/null" '0\n1\n2\n'
	gives "mr-partition -p 2 -d out -x 'cut -f2' in && cat out/part-00000 && ls out" \
		'1\n3\n_SUCCESS\npart-00000\npart-00001\n'
	gives 'mr-partition -p 2 -T missing -x cat in' 'a\t1\na\t3\nb\t2\n'
}

@test "-x gives each part its records in input order, whatever the memory and jobs" {
	{ seq 40000 && printf '%0300000d\n\n' 7 && seq 100; } >in
	mr-partition -p 7 -d plain in
	for options in '-j 1' '-j 3 -S 64K' '-j 2 -S 1M'; do
		same "mr-partition -p 7 $options -x cat in" 'cat plain/part-*'
	done
	gives "mr-partition -p 1 -x 'head -n 1' in" '1\n'
	no_temp_files
}

@test "ragged rows are unchanged" {
	printf 'k\tp\nk\tp\tq\tr\n' >in
	same 'mr-partition -p 2 -x cat in' 'cat in'
	same 'mr-partition --by-key -d out in && cat out/k' 'cat in'
}

@test "a failing pipeline leaves the earlier output and no temporary file" {
	seq 20000 >in
	mr-partition -p 2 -d out in
	cp -R out before
	fails 1 "mr-partition -p 3 -S 64K -d out --force -x 'cat; exit 3' in" \
		'mr-partition: reduce task 0 (part-00000): *status 3'
	diff -r before out
	no_temp_files
}

@test "a retried part is written and counted once" {
	printf 'a\t1\nb\t2\na\t3\n' >in
	echo 'mr-reduce -s sum; echo reporter:counter:My,Runs,1 >&2
		[ -e failed ] || { : >failed; exit 1; }' >flaky
	export MR_COUNTERS=$PWD/counters
	gives "mr-partition -p 2 --retries 1 -d out -x 'sh flaky' in && cat out/part-*" \
		'a\t4\nb\t2\n' '*part-00000*trying again'
	[[ $(mr-counters show --format tsv 2>/dev/null | grep -c -x \
		-e "My${TAB}Runs${TAB}2" -e ".*Reduce input records${TAB}3" \
		-e ".*Reduce output records${TAB}2" -e ".*Launched reduce tasks${TAB}3" \
		-e ".*Failed reduce tasks${TAB}1") == 5 ]]
	mr-counters tasks | grep -E 'task 0 +ok .* 2 +1( |$)'
	mr-counters tasks | grep -E 'mr-partition.* 3 +3( |$)'
	rm failed
	gives "mr-partition -p 2 --retries 1 -x 'sh flaky' in" 'a\t4\nb\t2\n' '*trying again'
}

@test "phone traffic is summed for each id, with mobile numbers in a file of their own" {
	printf '1\t%s\tmac\tip\thost\tkind\t%s\t%s\t%s\t%s\t200\n' \
		13700000001 1 2 30 40 84138413 5 6 70 80 13500000002 1 1 1 1 \
		13700000001 10 20 300 400 84138413 1 1 1 1 >log
	gives "mr-map fields 2,7-10 log |
		mr-partition --rule '^[0-9]{11}\$' -d out -x 'mr-reduce -s sum:2-5'" ''
	gives 'cat out/part-00000' '13500000002\t1\t1\t1\t1\n13700000001\t11\t22\t330\t440\n'
	gives 'cat out/part-00001' '84138413\t6\t7\t71\t81\n'
}

@test "flow shows the hot part" {
	{ seq 5 && seq 500 | sed 's/.*/hot/'; } >in
	mr-partition --counters counters --by-key -x 'wc -l' in >/dev/null
	MR_COUNTERS=counters mr-counters flow | grep 'hot.*500'
}

@test "--tagged reads the part from the first field, and removes it" {
	printf '1\ta\tb\n0\tc\n01\t\n1\n' >in
	gives 'mr-partition -p 2 --tagged in' '1\ta\tb\n0\tc\n1\t\n1\t\n'
	gives 'mr-partition -p 2 --tagged -d out in && cat out/part-*' 'c\na\tb\n\n\n'
	gives 'mr-partition -p 2 --tagged -x cat in' 'c\na\tb\n\n\n'
}

@test "--tagged stops at anything but a part's number" {
	for tag in 2 -1 +1 x '' ' 1' 1.0 4294967296; do
		printf '0\ta\n%s\tb\n' "$tag" >in
		fails 1 'mr-partition -p 2 --tagged -d out in' "mr-partition: in:2: '$tag' is not a part*"
	done
	[[ ! -e out ]]
	no_temp_files
}

@test "keys become file names that are all read back" {
	printf 'Ab\t1\nAB\t2\nx/y\t3\n..\t4\n\t5\n_x\t6\n' >in
	same 'mr-partition --by-key -d out in && mr-sort out' 'sort in'
	gives 'wc -l <out/_SUCCESS | tr -d " "' '6\n'
}

@test "the names of keys are exactly the stored format" {
	# Each line is a key, as a printf format, and its name.
	while IFS='|' read -r key name; do
		# shellcheck disable=SC2059 # a format by design
		printf -- "$key\tvalue\n" >in
		mr-partition --by-key --force -d out in
		[[ $(<out/_SUCCESS) == "$name" ]] || { echo "$key: $(<out/_SUCCESS)" && false; }
		cmp in "out/$name"
	done <"$FIXTURES/key-names.txt"
}

@test "--by-key -x goes in key order, with the key in MR_KEY" {
	printf 'b\t1\n$(x) y\t2\n\t3\nb\t4\n' >in
	gives "mr-partition --by-key -j 2 -x 'echo \"<\$MR_KEY>\"; cut -f2' in" \
		'<>\n3\n<$(x) y>\n2\n<b>\n1\n4\n'
	gives 'mr-partition --by-key -K 2 -d out in && ls out | grep ^b' 'b%%091\nb%%094\n'
	gives 'mr-partition --by-key -d none -x cat </dev/null && ls none' '_SUCCESS\n'
	fails 1 "printf 'a\\0b\n' | mr-partition --by-key -x cat" '*:1: MR_KEY cannot hold*'
}

@test "10,000 parts need few descriptors" {
	seq 30000 | awk '{ print $1 % 10000 "\t" $1 }' >in
	gives 'ulimit -n 64; mr-partition --by-key -j 4 -S 1M -d out in && cat out/9999' \
		'9999\t9999\n9999\t19999\n9999\t29999\n'
	gives 'ls out | grep -c .' '10001\n'
	gives 'ulimit -n 40; seq 200 | mr-partition --by-key -j 2 -x cat | grep -c .' '200\n'
}

@test "running out of descriptors leaves no temporary directory" {
	seq 2000 >in
	local limit options refusals=0
	for options in '-p3 --range' '-p2 -x mr-sort'; do
		for limit in {12..24}; do
			rm -rf out
			if bash -c "ulimit -n $limit; exec mr-partition $options -d out in" 2>err 3>&-; then
				gives 'cat out/part-* | grep -c .' '2000\n'
			else
				grep -qE 'Too many open files|No file descriptors available' err
				[[ ! -e out ]]
				((++refusals))
			fi
			eventually no_temp_files
		done
	done
	((refusals > 0))
}

@test "the keys are limited" {
	seq 100001 >in
	fails 1 'mr-partition --by-key -d out in' '*in:100001: more than 100000 different keys*'
	no_temp_files
}

@test "--force replaces the files that _SUCCESS lists, and no others" {
	printf 'a\nb\n' | mr-partition --by-key -d out
	for stranger in notes part-00000; do
		touch "out/$stranger"
		fails 2 'echo c | mr-partition --by-key --force -d out' "*'$stranger' is not part of*"
		rm "out/$stranger"
	done
	gives "echo c | mr-partition --by-key --force -d out && cat out/*" 'c\nc\n'
	gives 'echo d | mr-partition -p 1 --force -d out && ls out' '_SUCCESS\npart-00000\n'
	echo '{"committer": "magic"}' >out/_SUCCESS
	gives 'echo e | mr-partition --by-key --force -d out && ls out' '_SUCCESS\ne\n'
}

@test "options that do not go together are refused" {
	fails 2 'mr-partition --by-key' '*needs -d DIR or -x*'
	fails 2 'mr-partition --by-key -p 2 -d out' '*do not go together'
	fails 2 'mr-partition --tagged' '*give -p N'
	fails 2 'mr-partition -p 2 --retries 1' '*needs -x*'
}

@test "a reducer whose key is shorter than the parts' is warned, once" {
	printf 'a\tx\t1\na\ty\t2\n' >in
	for parts in '-p4 -K2' '-p4 -k1,2' '-p4 -k2,2' '-p4 -K2 -k1' '-p2 -K2 --range' '--by-key -K2' '-K2 --rule x'; do
		gives "mr-partition $parts -j4 -x 'mr-reduce -s count' in 2>&1 | grep -c 'give mr-reduce -K2'" '1\n'
	done
}

@test "a reducer whose keys are each in one part is not warned" {
	printf 'a\tx\t1\na\ty\t2\n' >in
	for job in "-p4 -K2 -x 'mr-reduce -K2 count'" "-p1 -K2 -x 'mr-reduce count'" \
		"-p4 -K2 -k1,1 -x 'mr-reduce count'" "-p4 -k2,2 -x 'cut -f2- | mr-reduce count'" \
		"--by-key -x 'mr-reduce -K0 count'" "--by-key -K2 -d keys -x 'mr-reduce count'" \
		"-p4 -K2 -x 'mr-map lines -x \"mr-reduce count\"'" "-p4 -K2 -x 'MR_PART_KEY= mr-reduce count'"; do
		gives "mr-partition $job in >/dev/null" ''
	done
	gives "printf '0\ta\t1\n' | mr-partition -p2 -K2 --tagged -x 'mr-reduce sum'" 'a\t1\n'
}

@test "a file for each key holds that key's own total, with no warning" {
	printf 'a\t1\na\t2\n' >in
	gives "mr-partition --by-key -K2 -d bk -x 'mr-reduce -s count' in && grep . bk/a*" \
		'bk/a%%091:a\t1\nbk/a%%092:a\t1\n'
}
