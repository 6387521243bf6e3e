#!/usr/bin/env bats
# The expression language: its syntax, types, missing values and messages.
# shellcheck disable=SC2016 # a $ in single quotes is a field

load helpers

# selects 'INPUT' 'EXPRESSIONS' 'OUTPUT' [OPTION...]: input and output are printf strings.
selects() {
	# shellcheck disable=SC2059 # a format by design
	printf -- "$1" >in
	gives "mr-map ${*:4} select -- $(printf %q "$2") in" "$3"
}

# refuses 'EXPRESSIONS' 'GLOB': a usage error, before the input, which does not exist, is opened.
refuses() {
	fails 2 "mr-map -H select -- $(printf %q "$1") absent" "mr-map: select: character $2"
}

# rejects 'INPUT' 'EXPRESSIONS' 'GLOB'
rejects() {
	# shellcheck disable=SC2059 # a format by design
	printf -- "$1" >in
	fails 1 "mr-map -H select $(printf %q "$2") in" "mr-map: in:$3"
}

@test "operators bind in their order, and from the left" {
	selects 'x\n' '1 + 2 * 3, (1 + 2) * 3, 10 - 3 - 2, 8 / 2 / 2, -2 * -3, - - 1, 7 - 5 % 3' \
		'7\t9\t5\t2\t6\t1\t5\n'
	selects 'x\n' 'true or true and false, not true and false, not 1 > 2, 1 + 1 in (2)' \
		'true\tfalse\ttrue\ttrue\n'
	selects 'x\n' '1 = 1, 1 <> 1, !false, true && false, false || TRUE, NOT False AnD true' \
		'true\tfalse\ttrue\tfalse\ttrue\ttrue\n'
}

@test "every comparison, of numbers and of bytes" {
	selects '9\n10.0\n11\n' '$1 < 10, $1 <= 10, $1 == 10, $1 != 10, $1 >= 10, $1 > 10' \
		'true\ttrue\tfalse\ttrue\tfalse\tfalse\nfalse\ttrue\ttrue\tfalse\ttrue\tfalse\nfalse\tfalse\tfalse\ttrue\ttrue\ttrue\n'
	selects '9\n10\né\n100\n' '$1 > "10"' 'true\nfalse\ntrue\ntrue\n'
	selects 'abcdefgh-a\nabcdefgh-c\nabcdefgh\n' '$1 < "abcdefgh-b"' 'true\nfalse\ntrue\n'
	selects '007\n7\n' '$1, $1 == "7", $1 == 7, $1 + 0' '007\tfalse\ttrue\t7\n7\ttrue\ttrue\t7\n'
}

@test "lists and patterns" {
	selects '1.0\n-3\n4\n' '$1 in (5, 1, -3), $1 not in ("4", "1")' \
		'true\ttrue\ntrue\ttrue\nfalse\tfalse\n'
	selects 'a.b\naxb\n' '$1 ~ "^a\.b$", $1 !~ "x"' 'true\ttrue\nfalse\tfalse\n'
}

@test "text in either quote, where a backslash is itself" {
	selects 'x\n' "'it''s', \"say \"\"a, b\"\"\", 'c:\\n', ''" 'it'\''s\tsay "a, b"\tc:\\n\t\n'
}

@test "fields by number, name, last place and file" {
	selects 'a\tb\tc\nd\n' '$NF, $1, $0, @file' 'c\ta\ta\tb\tc\tin\nd\td\td\tin\n'
	selects 'Unit Price,and,größe,min\n2,3,4,5\n' '${unit price} * ${and}, GRÖßE, min(min, 9)' \
		'6\t4\t5\n' --csv -H
	selects '1,"a,b"\n2,x,"c\nd"\n' '$NF, length($NF)' 'a,b\t3\nc\\nd\t3\n' --csv
	selects ' a  b \nc\n' '$NF' 'b\nc\n' -w
}

@test "a missing value passes through arithmetic, and no comparison holds but !=" {
	selects 'k\t\n' '$2 + 1, -$2, $2 < 1, $2 >= 1, $2 == 1, $2 != 1, $2 in (1), $2 not in (1)' \
		'\t\tfalse\tfalse\tfalse\ttrue\tfalse\ttrue\n'
	selects 'k\tNA\n' '$2, $2 == "", coalesce($2, 0) + 1, coalesce($2, $1), not $2' \
		'\ttrue\t1\tk\ttrue\n' --missing NA
}

@test "a test and its negation share the input" {
	printf 'a\t1\nb\t\nc\t9\nd\t5\n' >in
	for test in '$2 > 4' '$2 != 5' '$2 in (1, 5)' '$2 == ""' '$2 < 2 or $2 > 8'; do
		same "{ mr-map --where '$test' lines in; mr-map --where 'not ($test)' lines in; } | sort" 'cat in'
	done
}

@test "and, or, if and coalesce stop as soon as they know" {
	selects '0\n4\n' '$1 != 0 and 8 / $1 > 1, $1 == 0 or 8 / $1 > 9, if($1 == 0, -1, 8 / $1)' \
		'false\ttrue\t-1\ntrue\tfalse\t2\n'
	selects '1\tx\n\t2\n' 'coalesce($1, $2) + 1' '2\n3\n'
	selects 'n/a\n2\n' 'if($1 == "n/a", 0, $1 * 2) + if($1 == "n/a", 1, $1)' '1\n6\n'
}

@test "conversions, and a field as a test" {
	selects '1.50\ttrue\n2\tFALSE\n' 'num($1), text($1 * 2) == "3", if($2, $1, $2), num(text($1))' \
		'1.5\ttrue\t1.50\t1.5\n2\tfalse\tFALSE\t2\n'
	selects '10\t9\n' 'num($1) > $2, text($1) > $2' 'true\tfalse\n'
}

@test "a mistake is marked" {
	fails 2 "mr-map select '\$1, rond(\$2)' absent" "mr-map: select: character 5: there is no function 'rond'; did you mean round(x\[, places\])?
mr-map:     \$1, rond(\$2)
mr-map:         ^^^^"
}

@test "a mistake of syntax offers the fix" {
	refuses 'a +' '4: a value is missing at the end*'
	refuses '(a' '3: a ) is missing at the end*'
	refuses 'a)' '2: *it closes nothing*'
	refuses '"a' '1: this quote is not closed*'
	refuses '${a' '1: this ${ is not closed*'
	refuses '$a' "1: '\$a' is no field*"
	refuses '@name' '1: the only name with an @ is @file*'
	refuses '1 < a < 3' '7: comparisons do not chain*'
	refuses 'Unit Price' '6: *is written ${Unit Price}*'
	refuses 'a like "b"' '3: *match a pattern with ~*'
	refuses 'a not 1' "7: 'in' is needed*"
	refuses 'a in 1' '6: a list in ( ) is needed*'
	refuses '10px' "1: '10px' is not a number*"
	refuses '1e1000' '1: the number is too long*'
	refuses 'a == “b”' '6: this is a typeset character; write "*'
	refuses 'a > 2025-03-01' '5: a date needs quotes: "2025-03-01"*'
	refuses 'in + 1' '1: *a field of that name is ${in}*'
	refuses 'a as b c' '8: a comma is missing*'
	refuses 'a as' '5: a name is missing*'
	refuses '* as all' '3: * is all the fields*'
}

@test "a mistake of type offers the fix" {
	refuses 'a < b' '1: are these numbers or text? Write num(a) or text(a)*'
	refuses 'if(t, a, b) == c' '1: are these numbers or text?*'
	refuses '"city" == "Oslo"' '1: *a field of that name is ${city}*'
	refuses 'a + "1"' '5: *leave out the quotes*'
	refuses 'lower(a) + 1' '1: *write num(lower(a))*'
	refuses '(a > 1) + 1' '2: *write if(a > 1, 1, 0)*'
	refuses 'not a + 1' '5: a test is needed*a + 1 != 0*'
	refuses 'a + 1 ~ "0"' '1: *write text(a + 1)*'
	refuses 'if(a, 1, "x")' '10: the choices must agree*'
	refuses 'true < false' '1: true and false have no order*'
	refuses 'a in (1, "b")' '10: *numbers or text, and not both*'
	refuses 'a in (b)' '7: a list holds only*'
	refuses 'a in ()' '1: the list is empty*'
	refuses 'a ~ b' '5: a pattern must be text in quotes*'
	refuses 'a ~ "("' '5: bad regular expression*'
	refuses 'if(a, 1)' '1: too few arguments: 2 for if(test, a, b)*'
	refuses 'num(a, b)' '1: too many arguments: 2 for num(x)*'
	refuses 'tolower(a)' '1: *did you mean lower(x)?*'
	refuses 'sum(a)' '1: *'
}

@test "a bad record names the field, its value and the part of the expression" {
	rejects 'a\tb\n1\t2\nx\t3\n' 'b, 1 + a * b' "3: field a is not a number: 'x', in 'a * b'; --skip-bad*"
	rejects 'a\nN/A\n' 'a + 1' '2: *name it with --missing'
	rejects 'a\n1,5\n' 'a + 1' '2: *--numbers 1.234,5*'
	rejects 'a\tb\n1\t0\n' '2 + a / b' "2: division by zero in 'a / b', where a is '1' and b is '0'; *"
	rejects 'a\nyes\n' 'not a' "2: field a is not true or false: 'yes', in 'not a'; *a != \"\""
	rejects 'a\tb\n1\n' 'b + 1' '2: missing field 2 in *'
}

@test "the first bad record is reported, whichever part finds it" {
	rejects 'a\tb\n1\tx\nNA\t1\n' 'a + 1, b + 1' "2: field b is not a number: 'x'*"
	rejects 'a\tb\n1\tNA\nx\t1\n' 'a + 1, b + 1' "2: field b*--missing"
	rejects 'a\tb\n1\nx\t1\n' 'a + 1, b' '2: missing field 2 in *'
}

@test "a bad record is counted once, under its first fault" {
	export MR_COUNTERS=$PWD/counters
	printf 'x\ty\n1\t0\n4\t2\n' >in
	gives "mr-map --skip-bad select '\$1 / \$2, \$2 + 1' in" '2\t3\n' '*2 bad records*'
	counts 'Not a number' 1 'Division by zero' 1
}

@test "depth and length have limits, and work up to them" {
	deep=$(printf 'abs(%.0s' {1..200})'$1'$(printf ')%.0s' {1..200})
	selects '-3\n' "$deep" '3\n'
	refuses "($deep)" '*nested more than 200 deep*'
	refuses "$(printf 'not %.0s' {1..201})true" '*nested more than 200 deep*'
	selects '2\n' "\$1$(printf '+$1%.0s' {1..9999})" '20000\n'
	selects '2\n' "max(\$1$(printf ',%s' {1..5000})), \$1 in (0$(printf ',%s' {1..5000}))" '5000\ttrue\n'
	fails 2 "mr-map select 1$(printf '+1%.0s' {1..32768})" '*longer than 64 KiB'
}

@test "a large input gives what awk gives, at any -j" {
	awk 'BEGIN { srand(3); for (i = 0; i < 120000; i++) print int(rand() * 99) "\t" (i % 7 ? int(rand() * 9) : "") }' >in
	for j in 1 16; do
		same "mr-map -j$j --where '\$1 > 9 and (\$2 != 3 or \$1 % 2 == 0)' select 'if(\$2 > 4, \$1 * \$2, coalesce(\$2, -1) - \$1)' in" \
			"awk -F '\t' '\$1 > 9 && (\$2 != 3 || \$1 % 2 == 0) { print (\$2 == \"\" ? -1 - \$1 : \$2 > 4 ? \$1 * \$2 : \$2 - \$1) }' in"
	done
}

@test "an expression that starts with a minus needs --" {
	fails 2 "mr-map select '-0.5 * \$1' absent" "mr-map: unknown option -0; if '-0.5 \* \$1' is no option, put -- before it"
}

@test "a bad record shows the computed text that failed, and no option for whole fields" {
	rejects 't\n1.5x\n' 'num(part(t, ".", 2))' \
		"2: not a number in *, where part(t, \".\", 2) is '5x' and t is '1.5x'; --skip-bad*"
	rejects 't\n2025-03-01\n' 'day(substr(t, 2))' \
		"2: not a time in *, where substr(t, 2) is '025-03-01' and t is '2025-03-01'; *"
	rejects 't\n1e30\n' 'day(t * 2)' "2: a year past 9999 in 'day(t \* 2)', where t is '1e30'; *"
}

@test "a date without quotes is refused in any order, but other arithmetic is not" {
	for date in 2025-12 2025-10 2025/03 2025-3-1 2025/03/01; do
		refuses "time(t) > $date" "11: a date needs quotes: \"$date\"*"
	done
	for date in 01/03/2025 1/3/2025 24-12-2025; do
		refuses "time(t) > $date" '11: a date needs quotes, and its year first: "2025-03-01"*'
	done
	selects 'x\n' '2025 - 12, 1200/12, 2025-13, 2025-12.5, 2024-1, 10/5/1000, 8/2-2025' \
		'2013\t100\t2012\t2012.5\t2023\t0.002\t-2021\n'
}

@test "the habits of SQL and spreadsheets get their cure" {
	refuses 'city == Oslo' '1: are these numbers or text?*; if Oslo is no field, put it in quotes*'
	refuses 'qty != NULL' '1: are these numbers or text?*; a missing field equals ""*'
	refuses 'sum(a)' "1: there is no function 'sum'; *the work of mr-reduce*"
	refuses 'if(b != 0, a / b, "")' '19: *a missing number is num("")*'
	refuses 'a * b == ""' '10: *text(x) == "" tests for one*'
	selects '5\t0\n' 'if($2 != 0, $1 / $2, num("")), text(num("") * $1) == ""' '\ttrue\n'
}
