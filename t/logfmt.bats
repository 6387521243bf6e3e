# --logfmt.

load helpers

@test "pairs are fields, and only outside quotes" {
	cat >in <<-'END'
		msg="ms=900 seen" ms=4 ok
		  ms=1	ms=2 msg="a \"b\"\t\u00e9 C:\dir\\" MS=3
		msg=/a?b=c&d="e\n" ms= ok=false a.b=1
	END
	gives 'mr-map --logfmt fields ms,msg,ok in' \
		'4\tms=900 seen\ttrue\n2\ta "b"\\té C:\\dir\\\t\n\t/a?b=c&d="e\\n"\tfalse\n'
	gives "mr-map --logfmt select 'ms * 2, a.b' in" '8\t\n4\t\n\t1\n'
	same 'mr-map --logfmt --where ok lines in' 'head -n 1 in'
	same "mr-map --logfmt --where 'ms == 2' -e cat in" 'sed -n 2p in'
	gives 'mr-map --logfmt fields mesg,=1 in' '\t1\n\t1\n\t1\n' "*no record had 'mesg'; did you mean 'msg'?"
	fails 2 'mr-map --logfmt fields 2 in' '*under --logfmt fields have only names*'
}

@test "a broken line is bad, and a blank one is no record" {
	export MR_COUNTERS=$PWD/counters
	printf '%s\r\n' a=1 '' ' ' 'a="x' "a=\"x\\" 'a="x"y' '=1' '"a"=1' 'a="2"' >in
	gives 'mr-map --logfmt --skip-bad fields a in' '1\n2\n' '*skipped 5 bad records*'
	counts 'Bad Records,Broken logfmt' 5 'Empty lines' 2
	fails 1 'mr-map --logfmt fields a in' "mr-map: in:4: broken logfmt: a quote is not closed at '\"x'; *"
	fails 1 "echo '{\"a\":1}' | mr-map --logfmt fields a" '*read it with mr-map --json'
}

@test "the hint names --logfmt" {
	echo 'level=info msg="a, b" ms=4' >in
	for job in 'fields 2' '-H fields ms'; do
		fails 1 "mr-map $job in" '*read it with mr-map --logfmt*'
	done
	fails 2 'mr-map fields ms in' '*--json, --logfmt*'
}

@test "long lines, many lines and compressed files" {
	awk 'BEGIN { for (i = 1; i <= 3000; i++) {
		pad = substr(pad "é=", 1, i % 90 * 3); printf "p%d=%s q=\"%s\" n=%d\n", i, pad, pad, i } }' | gzip >in.gz
	same 'mr-map --logfmt -j2 -S 64K fields n in.gz' 'seq 3000'
}
