# Peak memory stays within -S, 16 MiB and a few records.
# shellcheck disable=SC2016

load helpers

need_own_memory() {
	# Sanitizers and emulators set aside more addresses than that.
	bash -c 'ulimit -v 700000; mr-sort --version' >/dev/null 2>&1 && [[ -z ${MR_EMULATOR-} ]] ||
		skip 'memory is not the tool'\''s own'
}

# within MIB 'COMMAND' 'PIPELINE': the command peaks below that, and prints what the pipeline does.
within() {
	need_own_memory
	env time -f %M true 2>/dev/null || skip 'no GNU time'
	same "env time -f %M -o peak $2" "$3"
	(($(<peak) < $1 * 1024)) || mismatch "$2" "less than $1 MiB, not $(<peak) KiB"
}

# long_lines COUNT BYTES: keys that long, with short ones between them; some keys repeat.
long_lines() {
	local i
	head -c "$2" /dev/zero | tr '\0' x >filler
	for ((i = 0; i < $1; i++)); do
		printf %s $((i * 7 % 23)) && cat filler
		printf '\t%s\n%s\t1\n' $i $((i * 5 % 23))
	done
}

@test "long lines are sorted, reduced and combined a few at a time" {
	long_lines 30 1000000 >in
	sort -s -k1,1 in >sorted
	within 25 'mr-sort -S1M in' 'cat sorted'
	within 25 'mr-reduce -s -S1M sum in' 'mr-reduce sum sorted'
	within 25 'mr-combine -S1M sum in | mr-reduce -s sum' 'mr-reduce sum sorted'
}

@test "long lines keep their places in a merge, under -r, -u and --head" {
	long_lines 26 530000 >in
	same 'mr-sort -S2M -j3 -r in' 'sort -s -r -k1,1 in'
	same 'mr-sort -S2M -j3 -u -k1,1 in' 'sort -s -u -k1,1 in'
	same 'mr-sort -S2M -j3 --head 8 in' 'sort -s -k1,1 in | sed -n 1,8p'
}

@test "more threads do not hold more long lines" {
	long_lines 20 2000000 | grep x >in
	within 28 'mr-reduce -j16 -S1G sum in' 'mr-reduce -j1 sum in'
}

@test "the values of one hot key do not pile up" {
	awk 'BEGIN { for (i = 0; i < 100000; i++) printf "k\t%0400d\n", i }' >in
	within 20 'mr-reduce -s -S4M list in' 'mr-reduce list in'
	within 24 'mr-reduce -s -S8M distinct,mode in' "printf 'k\t100000\t%0400d\n' 0"
	seq 500001 | sed 's/^/k\t/' >in
	within 17 'mr-reduce -s -S1M median in' 'printf "k\t250001\n"'
	within 17 'mr-reduce -S1M mad in' 'printf "k\t125000\n"'
	yes "$(printf 'k\t%s\n' 1e99 1e-99 | mr-combine mean,var)" 2>&- | head -n 70000 >in
	within 17 'mr-reduce -S1M mean,var in' 'mr-reduce -s mean,var in'
}

@test "a record too long for ulimit -v is not blamed on -S" {
	need_own_memory
	fails 2 'head -c 60000000 /dev/zero 2>&- | (ulimit -v 50000; mr-sort -S1M)' \
		'mr-sort: out of memory; raise ulimit -v*record*'
}

@test "a join stays within -S with a table many times as large, all of one key" {
	seq -f "hot$TAB%0200.0f" 100000 >table
	echo hot >record
	within 17 'mr-join -S1M --many table record' 'cat table'
}
