# The C tests in t/unit, built both with and without vector code.

load helpers

# unit NAME ARGUMENT...: compiles t/unit/NAME.c with the arguments, and runs it.
unit() {
	${CC:-cc} -std=c11 -O1 -D_GNU_SOURCE -I"$ROOT/src" -o unit "$ROOT/t/unit/$1.c" "${@:2}"
	gives "${MR_EMULATOR-} ./unit" ''
}

@test "vector scanning agrees with plain scanning" {
	unit scan "$ROOT/src/base/scan.c"
}

@test "so does the portable build" {
	unit scan "$ROOT/src/base/scan.c" -DMR_PORTABLE
}

@test "fields and numbers are read and printed alike with and without AVX-512" {
	unit bodies "$ROOT"/src/{base/*,number/*,field/grid,group/column}.c -DMR_VERSION='""' -pthread -lm
}

@test "random regular expressions match as POSIX says" {
	unit patterns "$ROOT"/src/{base,regex}/*.c -DMR_VERSION='""' -pthread -lm
}

@test "a log's lines are cut alike the quick and the plain way" {
	unit logline "$ROOT"/src/{base/*,input/{layout,logline}}.c -O0 -DMR_VERSION='""' -pthread -lm
}

@test "JSON is read as a plain parser reads it" {
	unit json "$ROOT"/src/{base/*,field/selector,input/json_*}.c -O0 -DMR_VERSION='""' -pthread -lm
}
