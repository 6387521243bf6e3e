# The C tests in t/unit.

load helpers

# passes NAME: t/unit/NAME.c ends well and in silence.
passes() {
	need_unit "$1"
	gives "${MR_EMULATOR-} ./$1" ''
}

@test "vector scanning agrees with plain scanning" {
	passes scan
}

@test "so does the portable build" {
	passes scan-portable
}

@test "fields and numbers are read and printed alike at every vector level" {
	passes bodies
}

@test "random regular expressions match as POSIX says" {
	passes patterns
}

@test "a log's lines are cut alike the quick and the plain way" {
	passes logline
}

@test "JSON is read as a plain parser reads it" {
	passes json
}
