#!/usr/bin/env bats
# The aggregates of spread, shape and correlation, and textmin and textmax.
# t/aggregates.bats has them under the law of the combiner.
load helpers

NUMERIC=pvar,pstddev,range,iqr,mad,skewness,kurtosis,cov:2:3,corr:2:3

# pairs SEED COUNT KIND: a key and two numbers, which may be missing. Each kind takes other paths.
pairs() {
	awk -v seed="$1" -v count="$2" -v kind="$3" 'function pick(n) { return int(rand() * n) }
	function digits(n, text) { while (n-- > 0) text = text pick(10); return text }
	function number(sign) {
		sign = pick(3) ? "" : "-"
		if (kind == "ties") return pick(5) - 1
		if (kind == "prices") return sign digits(1 + pick(6)) "." digits(pick(4))
		if (kind == "close") return "1000000000000000000000." digits(2)
		if (kind == "words") return sign digits(8 + pick(3) + 7 * pick(2))
		return sign digits(1 + pick(30)) "e" (pick(60) - 40)
	}
	BEGIN {
		srand(seed)
		for (i = 0; i < count; i++)
			printf "k\t%s\t%s\n", i < 9 || pick(9) ? number() : "", i < 9 || pick(9) ? number() : ""
	}'
}

# by_bc FILE: the line of $NUMERIC, from the textbook's formulas over distances from the mean.
by_bc() {
	{
		cat <<-'END'
			scale = 400
			define w(x) {
				scale = 0; x = x / 1; scale = 400
				return (x)
			}
			define r(x) {
				auto m, s, u
				if (x < 0) return (-r(-x))
				if (x < 10^-200) return (0)
				for (m = 1; x * m < 10^14; m *= 10) s = 0
				u = w(x * m + 0.5 + 10^-200)
				if (u - x * m > 0.5 - 10^-200) u = 2 * w(u / 2)
				return (u / m)
			}
			define i(x, n) {
				for (; n > 0; n--) { if (a[n - 1] <= x) break; a[n] = a[n - 1]; }
				a[n] = x
			}
			define q(p) {
				auto h, k
				h = (n - 1) * p; k = w(h)
				return (a[k] + (h - k) * (a[k + 1] - a[k]))
			}
		END
		awk -F'\t' 'function plain(x) { if (sub(/e/, " * 10^(", x)) x = x ")"; return x }
			$2 != "" { print "v[n] = " plain($2) "; s += v[n]; z = i(v[n], n); n += 1" }
			$2 != "" && $3 != "" { print "x[p] = " plain($2) "; y[p] = " plain($3) "; e += x[p]; f += y[p]; p += 1" }' "$1"
		cat <<-'END'
			for (j = 0; j < n; j++) { d = v[j] - s / n; b += d * d; c += d * d * d; g += d * d * d * d; }
			r(b / n); r(sqrt(b / n)); a[n - 1] - a[0]; q(0.75) - q(0.25)
			m = q(0.5)
			for (j = 0; j < n; j++) { d = v[j] - m; if (d < 0) d = -d; z = i(d, j); }
			q(0.5)
			d = sqrt(b / (n - 1))
			r(n * c / d^3 / (n - 1) / (n - 2))
			r((n * (n + 1) * g / d^4 / (n - 1) - 3 * (n - 1)^2) / (n - 2) / (n - 3))
			for (j = 0; j < p; j++) { d = x[j] - e / p; h = y[j] - f / p; k += d * h; l += d * d; o += h * h; }
			r(k / (p - 1)); r(k / sqrt(l * o))
		END
	} | bc | awk 'BEGIN { print "k" } { line = line $0 } !sub(/\\$/, "", line) { print line; line = "" }' |
		sed 's/^\(-\{0,1\}\)\./\10./; /\./s/0*$//; s/\.$//' | paste -s -
}

@test "spread, shape and correlation are what bc works out" {
	command -v bc >/dev/null || skip 'no bc'
	local kinds=(ties prices close words scattered) seed
	for ((seed = ${SEED:-1}; seed < ${SEED:-1} + ${ROUNDS:-10}; seed++)); do
		pairs "$seed" $((9 + seed * 7 % 40)) "${kinds[seed % 5]}" >in
		by_bc in >want
		same "mr-reduce $NUMERIC in" 'cat want'
	done
}

@test "too few values, or no spread, leave a statistic empty" {
	printf '%s\t%s\t%s\n' 0 '' 1 1 5 1 2 1 4 2 3 2 3 1 1 3 2 '' 3 6 1 4 7 1 4 7.0 2 4 7 3 4 7 4 >in
	local want='0\t\t\t\t\t\t\t\t\t\n1\t0\t0\t0\t0\t0\t\t\t\t\n2\t1\t1\t2\t1\t1\t\t\t-2\t-1\n'
	want+='3\t4.66666666666667\t2.16024689946929\t5\t2.5\t1\t1.45786296732131\t\t0\t\n4\t0\t0\t0\t0\t0\t\t\t0\t\n'
	gives "mr-reduce $NUMERIC in" "$want"
	gives "mr-combine $NUMERIC in | mr-reduce -s $NUMERIC" "$want"
	gives "printf '%s\n' 3 4 5 2 3 4 5 6 4 7 | mr-reduce -K0 skewness,kurtosis" '0.359543071406797\t-0.151799637208414\n'
	gives "printf 'k\t%s\n' 2025-03-01 '' é 2025-03 Z 2025-10-01 | mr-reduce textmin,textmax" 'k\t2025-03\té\n'
}

@test "a pair of fields is named in the list and in --where" {
	printf '%s\t%s\t%s\t%s\n' a 1 2 9 a 2 4 8 b 1 5 1 b 2 3 4 >in
	gives 'mr-reduce cov:2:3-4,cov:3:2 in' 'a\t1\t-0.5\t1\nb\t-1\t1.5\t-1\n'
	gives "mr-reduce --where 'corr_2_4 > 0 and mad < 1' corr:2:3,corr:2:4,mad in" 'b\t-1\t1\t0.5\n'
	gives "mr-reduce --where 'corr > 0' corr:2:3 in" 'a\t1\n'
	gives 'mr-combine --hadoop as-printed corr:2:3,mad,textmax in | mr-reduce -s --hadoop as-printed corr:2:3,mad,textmax' \
		'a\t1\t0.5\t2\nb\t-1\t0.5\t2\n'
	for list in corr corr:2 corr:2: corr::3 corr:2:3:4; do
		fails 2 "mr-reduce $list in" '*corr takes two fields, as in corr:2:3*'
	done
	fails 2 'mr-reduce cov:2:3,cov:2:3 in' '*twice*'
	fails 1 'mr-reduce cov:2:5 in' '*in:1: missing field 5*'
	fails 1 'mr-reduce -K0 cov:2:1 in' "*in:1:*not a number: 'a'*"
	fails 1 'mr-combine cov:2:3 in | mr-reduce cov:2:4' "*made for '-K1 cov:2:3', not for '-K1 cov:2:4'*"
	local most
	most=$(seq 2000 | paste -d: - - | sed 's/^/cov:/' | paste -s -d, -)
	gives "{ seq 2000 | paste -s -; seq 3 2002 | paste -s -; } | mr-reduce -K0 $most | tr '\t' '\n' | uniq" '2\n'
}

@test "mad and iqr are the same from the disk" {
	local kind count=6000
	for kind in ties prices scattered; do
		pairs 1 $((count++)) $kind | awk -F'\t' '$2 == "" { $0 = "k\t0" } 1' >in
		same "MR_COUNTERS=$kind mr-reduce -S 64K --where 'mad > 0' mad,iqr in" 'mr-reduce mad,iqr in'
		gives "MR_COUNTERS=$kind mr-counters check 'Spilled Records' -ge 6000" ''
	done
	no_temp_files
}

@test "statistics of the longest numbers are exact, through a combiner too" {
	local digits list=skewness,kurtosis,corr:2:3
	digits=$(seq 500 | tr -d '\n' | cut -b1-1000)
	# Beside the one large value the others are as good as 0, and the shape is that of 0 0 0 1.
	printf 'k\t%s\t%s\n' "${digits}e999" "-${digits}e999" ".${digits}e-999" 1 0 ".${digits}e-999" -1 0 >in
	gives "mr-reduce $list in" 'k\t2\t4\t-1\n'
	same "mr-combine $NUMERIC in | mr-combine $NUMERIC | mr-reduce $NUMERIC" "mr-reduce $NUMERIC in"
	gives "printf 'k\t%s\n' -${digits}e999 0 ${digits}e999 | mr-reduce mad,iqr,skewness" \
		"k\t$digits$(printf %0999d 0)\t$digits$(printf %0999d 0)\t0\n"
}

@test "stored partial records of the statistics still open, and damaged ones do not" {
	gives "mr-reduce $NUMERIC,textmin,textmax '$FIXTURES/partial-v1-statistics.tsv'" \
		'a\t22.171875\t4.70870205045934\t13\t4.375\t2.75\t0.907741432224516\t1.62855955195795\t17.25\t0.992215357236763\t-3\t2.50\nb\t\t\t\t\t\t\t\t\t\t\t\n'
	local damage
	for damage in 'range:2|2 1' 'range:2|1' 'range:2|2:1 2' 'pvar:2|1 2' 'textmin:2|2:a' 'textmax:2|1:' \
		'skewness:2|2:3 5 9' 'skewness:2|2:3 5 9 17 33' 'skewness:2|2:3 5 9 16' 'skewness:2|2:3 4 9 17' \
		'kurtosis:2|2 4 8 17' "kurtosis:2|9:1$(printf %03000d 0) 1 1 1" 'corr:2:3|2:3 3 5 5' \
		'corr:2:3|2:3 3 5 5 6' 'cov:2:3|2:3 3 4 5 4' 'cov:2:3|1 1 1 1 x'; do
		printf 'k\t\037mr-partial/1 -K1 %s\t%s\t.\n' "${damage%|*}" "${damage#*|}" >in
		fails 1 "mr-reduce ${damage%|*} in" 'mr-reduce: in:1: a damaged partial record; run mr-combine again'
	done
}
