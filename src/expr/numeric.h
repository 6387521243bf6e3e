/* The functions of expressions on numbers; mr-expr(7) says what each does. */
#ifndef MR_EXPR_NUMERIC_H
#define MR_EXPR_NUMERIC_H

#include "expr/function.h"

const Fault *apply_round(const Call *call, Value *result);
const Fault *apply_fixed(const Call *call, Value *result);
const Fault *apply_floor(const Call *call, Value *result);
const Fault *apply_ceil(const Call *call, Value *result);
const Fault *apply_abs(const Call *call, Value *result);
const Fault *apply_min(const Call *call, Value *result);
const Fault *apply_max(const Call *call, Value *result);

#endif
