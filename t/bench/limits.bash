# The parts of t/bench/run that hold mr against itself: awkward keys, growth and start-up.
# shellcheck shell=bash disable=SC2154 # runs is t/bench/run's

# quickest NAME COMMAND: the least seconds of a few runs, after one to warm up.
quickest() {
	local round
	rm -f "times.$1"
	for ((round = 0; round <= (runs < 3 ? runs : 3); round++)); do
		measure "$1" "$2" >/dev/null || return
	done
	sort -n "times.$1" | awk 'NR == 1 { print $1 }'
}

# shape NAME: a quarter of many.tsv, with keys of that kind.
shape() {
	head -n "$(($(wc -l <many.tsv) / 4))" many.tsv | case $1 in
	usual) cat ;;
	sorted) mr-sort ;;
	reversed) mr-sort -r ;;
	all-equal) awk '{ print "user000000000\t" $2 }' ;;
	long-prefix) awk 'NR % 10 == 0 { printf "%0200d%s\n", 0, $0 }' ;;
	one-hot-key) awk '{ print (NR % 10 ? "user000000000" : $1) "\t" $2 }' ;;
	all-unique) awk '{ printf "user%09d\t%s\n", NR * 48271 % 999999937, $2 }' ;;
	# "Aa" and "BB" have one hash in Java, and so have all strings of as many such pairs.
	colliding) awk '{ key = ""; n = substr($1, 5) / 499
		for (i = 0; i < 21; i++) { key = key (n % 2 ? "Aa" : "BB"); n = int(n / 2) }
		if (NR % 2) print key "\t" $2 }' ;;
	esac
}

run_cliffs() {
	local kind job cost usual=() jobs=('mr-sort' 'mr-reduce -s sum' 'mr-combine sum' 'mr-partition -p 16 -d parts')
	printf '\nCost per byte against usual keys; over 3 is a cliff.\n%-13s %9s %9s %9s %9s\n' \
		keys sort reduce-s combine partition
	for kind in usual sorted reversed all-equal long-prefix one-hot-key all-unique colliding; do
		shape "$kind" >shaped
		printf '%-13s' "$kind"
		for job in "${!jobs[@]}"; do
			cost=$(quickest cliff "${jobs[job]} shaped") || { complain "cliffs: ${jobs[job]} failed" && return; }
			cost=$(awk -v time="$cost" -v size="$(wc -c <shaped)" 'BEGIN { print time * 1e9 / size }')
			awk -v cost="$cost" -v usual="${usual[job]:=$cost}" \
				'BEGIN { printf " %9s", sprintf("%s%.1f", cost > 3 * usual ? "CLIFF " : "", cost / usual) }'
		done
		echo
	done
}

# The smaller input is the first tenth of the larger.
run_scaling() {
	local job small large rows
	rows=$(($(wc -l <many.tsv) / 10))
	head -n "$rows" many.tsv >tenth
	printf '\nTen times the input under -S 16M; memory may reach 32 MiB.\n%-18s %7s %7s %7s %7s %5s\n' \
		job tenth whole growth 'n log n' MiB
	for job in 'mr-sort' 'mr-reduce -s sum' 'mr-combine sum' 'mr-reduce -K0 p50:2'; do
		if ! small=$(quickest small "$job -S 16M tenth") || ! large=$(quickest large "$job -S 16M many.tsv"); then
			complain "scaling: $job failed"
			return
		fi
		awk -v job="$job" -v small="$small" -v large="$large" -v n="$rows" -v mib="$(peak_mib large)" 'BEGIN {
			bound = 10 * log(10 * n) / log(n)
			printf "%-19s %6.3f %7.3f %7.1f %7.1f %5d %s\n", job, small, large, large / small, bound, mib,
				(large / small <= bound && mib <= 32 ? "met" : "missed") }'
	done
}

run_startup() {
	local ours cats repeat='for ((i = 0; i < 100; i++)); do'
	printf 'hello you\nhello me\n' >two-lines
	if ! ours=$(quickest ours "$repeat mr-map words two-lines | mr-combine sum | mr-sort | mr-reduce sum; done") ||
		! cats=$(quickest cats "$repeat cat two-lines | cat | cat | cat; done"); then
		complain 'startup: a pipeline failed'
		return
	fi
	awk -v ours="$ours" -v cats="$cats" 'BEGIN {
		printf "\nThe two-line word count takes %.1f ms, %.1f times four cats; at most 3: %s\n",
			ours * 10, ours / cats, (ours <= 3 * cats ? "met" : "missed") }'
}
