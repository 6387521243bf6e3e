# awk -v exact=LIST -f agree.awk OURS THEIRS: fails, showing the first difference, unless the fields
# in LIST (such as 1-3,5 or 2-) are equal, and the others are numbers that agree within rounding.

function is_close(a, b) {
	if (a == "" && b == "nan") # the deviation of one value
		return 1
	return a ~ number && b ~ number && (a - b) ^ 2 <= 1e-18 * (1 + a * a)
}

function agree(line, other,  count, i) {
	count = split(line, ours, "\t")
	if (count != split(other, theirs, "\t"))
		return 0
	for (i = 1; i <= count; i++)
		if (ours[i] "" != theirs[i] "" && (i in is_exact || !is_close(ours[i], theirs[i])))
			return 0
	return 1
}

function differ(line, other) {
	printf "ours:   %s\ntheirs: %s\n", line, other >"/dev/stderr"
	exit 1
}

BEGIN {
	number = "^-?[0-9]+([.][0-9]+)?([eE][-+]?[0-9]+)?$"
	for (i = split(exact, ranges, ","); i > 0; i--) {
		last = split(ranges[i], ends, "-")
		for (field = ends[1] + 0; field <= (ends[last] == "" ? 99 : ends[last] + 0); field++)
			is_exact[field] = 1
	}
	while ((getline line <ARGV[1]) > 0) {
		if ((getline other <ARGV[2]) <= 0)
			differ(line, "no more lines")
		if (line "" != other "" && !agree(line, other))
			differ(line, other)
	}
	if ((getline other <ARGV[2]) > 0)
		differ("no more lines", other)
}
