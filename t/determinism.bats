# No result depends on -j. A worker needs 16M of -S, and a block of input, to be used at all.

load helpers

# Writes text, in.csv, in (records) and sorted, each with more blocks than there are workers.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	LC_ALL=C awk 'BEGIN {
		pad = sprintf("%70s", "."); gsub(/ /, "-", pad)
		print "key,n,note" >"in.csv"
		for (i = 1; i <= 60000; i++) {
			key = (i % 5 ? "k" : "A-key-too-long-to-pack-") (i % 3 ? i * 7919 % 9973 : i % 4)
			n = i % 4999 ? i * 31 % 2003 / 8 - 100 : "oops"
			print key "\t" n "\t" i pad >"in"
			print key " " n " " pad " w" i % 50 (i % 997 ? "" : "\n") >"text"
			print key "," n ",\"" i (i % 7 ? "," : "\n\"\"") pad "\"" >"in.csv"
		}
	}'
	LC_ALL=C sort -s -k1,1 in >sorted
}

# outcome JOBS 'PIPELINE': prints all that a user can see of a run in which $J holds the options.
outcome() {
	mkdir "j$1" && cd "j$1" && ln -s "$BATS_FILE_TMPDIR"/* . || return
	J="-j$1 -S 256M" MR_COUNTERS=../c$1 try "$2"
	echo "status $status"
	cat .err
	find . -type f -exec cksum {} + | sort -k3
	((status != 0)) || mr-counters show --format tsv "../c$1" | grep -viE 'time|memory'
	[[ $status == "${STATUS:-0}" && -n $(find . -type f -size +0) ]] ||
		mismatch "$2" "status ${STATUS:-0}, and something written" >&2
}

# steady 'PIPELINE'...: output, files, messages and counters are the same at -j1, -j3 and -j16.
steady() {
	local pipeline jobs
	for pipeline; do
		echo "$pipeline"
		for jobs in 1 3 16; do
			(outcome "$jobs" "$pipeline") >"outcome$jobs"
			diff outcome1 "outcome$jobs"
		done
		rm -r j* c*
	done
}

@test "these inputs and options start 16 workers" {
	need_strace
	local tool
	for tool in 'mr-map words' 'mr-combine count' 'mr-reduce count' mr-sort 'mr-partition -p 3'; do
		gives "strace -o calls -e trace=/clone $tool -j16 -S 256M '$BATS_FILE_TMPDIR/sorted' >out" ''
		(($(grep -c CLONE_THREAD calls) >= 15))
	done
}

@test "mr-map" {
	steady 'mr-map $J words --lower --count W,sevens=w7 text' 'cat text | mr-map $J lines' \
		'mr-map $J -w --rejects bad fields 4,1 text in' 'mr-map $J --csv -H fields note,key in.csv' \
		'mr-map $J match "w4[0-9]" text' 'mr-map $J --rejects bad parse "^k([0-9]+) " text'
}

@test "mr-combine" {
	steady 'mr-combine $J --rejects bad sum,mean,first:3,last:3 in' 'cat in | mr-combine $J -K0 count'
}

@test "mr-reduce" {
	local all=count,sum,min,max,mean,stddev,median,distinct,mode,first:3,last:3,list
	steady "mr-reduce \$J --rejects bad $all sorted" "mr-reduce \$J -s --rejects bad $all in" \
		'cat in | mr-reduce $J -K0 --skip-bad sum:2,p90:2,last:3'
}

@test "mr-sort" {
	steady 'mr-sort $J in' 'cat in | mr-sort $J -k2,2gr -k1,1' 'mr-sort $J -u -k1,1 in' \
		'mr-sort $J -k2,2g --head 500 in' 'mr-sort $J -m sorted sorted'
}

@test "mr-partition" {
	steady 'mr-partition $J -p 7 in' 'cat in | mr-partition $J -p 40 -d out' \
		'mr-partition $J -p 5 --range -d out in' 'mr-partition $J --rule "7\$" in' \
		'cut -c1,2 in | paste - in | mr-partition $J --by-key -d out'
}

@test "tasks" {
	steady 'mr-map $J --split-size 300K -e cksum in' \
		'mr-map $J --split-size 300K lines -x "mr-combine count" in' \
		'mr-partition $J -p 18 -x "mr-reduce -s count,last:3" in'
}

@test "of many bad records, the first is the one that is named" {
	STATUS=1 steady 'mr-map $J -w fields 4 text in >/dev/null' 'mr-combine $J sum in >/dev/null' \
		'mr-reduce $J sum sorted >/dev/null' 'mr-reduce $J -s sum in >/dev/null' \
		'mr-reduce $J count sorted in >/dev/null' 'mr-sort $J -m sorted in >/dev/null'
}
