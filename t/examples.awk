# Takes the examples out of a manual page or a Markdown file. Prints a shell script of their
# commands, of which the Nth writes to $EXAMPLES/N.got, and leaves there N.command and N.wanted.
#
# An example is a literal block (in Markdown: one fenced as `console`) whose first line starts
# with "$ ". Such lines are commands, continued on lines that start with "> "; the rest is output.

BEGIN {
	directory = ENVIRON["EXAMPLES"]
	split("e \\ - - (rs \\ (aq ' (dq \" (ga ` (ha ^ (ti ~ (ba |", pairs, " ")
	for (i = 1; i in pairs; i += 2)
		escapes[pairs[i]] = pairs[i + 1]
	escapes["&"] = ""
}

function unescape(text,    plain, at, name) {
	while ((at = index(text, "\\"))) {
		name = substr(text, at + 1, substr(text, at + 1, 1) == "(" ? 3 : 1)
		if (!(name in escapes)) {
			printf "%s:%d: \\%s in an example; write a backslash as \\e\n", FILENAME, FNR,
				name >"/dev/stderr"
			exit 1
		}
		plain = plain substr(text, 1, at - 1) escapes[name]
		text = substr(text, at + 1 + length(name))
	}
	return plain text
}

function end_command(    file) {
	if (command == "")
		return
	printf "{ %s\n} >\"$EXAMPLES/%d.got\" 2>&1\n", command, ++count
	file = directory "/" count
	printf "%s:%d: %s\n", FILENAME, line, command >(file ".command")
	printf "%s", wanted >(file ".wanted")
	close(file ".command")
	close(file ".wanted")
	command = wanted = ""
}

FNR == 1 { is_roff = FILENAME !~ /\.md$/ }
is_roff && /^\.\\"/ { next }
is_roff ? /^\.Bd .*-literal/ : /^```console/ { first = FNR + 1; next }
is_roff ? /^\.Ed/ : /^```/ { end_command(); inside = 0; next }
FNR == first { inside = /^\$ / }
!inside { next }
is_roff { $0 = unescape($0) }
/^\$ / { end_command(); command = substr($0, 3); line = FNR; next }
/^>( |$)/ && wanted == "" { command = command "\n" substr($0, 3); next }
{ wanted = wanted $0 "\n" }
