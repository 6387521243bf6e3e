/* The functions on times, for the table. */
#ifndef MR_EXPR_TIME_FUNCTIONS_H
#define MR_EXPR_TIME_FUNCTIONS_H

#include "expr/function.h"

const char *prepare_time(const char *literal, const void **prepared);
const Fault *apply_time(const Call *call, Value *result);
const char *prepare_strftime(const char *literal, const void **prepared);
const Fault *apply_strftime(const Call *call, Value *result);

/* The state of the functions below: most records are of the same day as the one before. */
typedef struct {
	int32_t day;
	char label[12]; /* empty at first */
} LastDay;

const Fault *apply_year(const Call *call, Value *result);
const Fault *apply_month(const Call *call, Value *result);
const Fault *apply_week(const Call *call, Value *result);
const Fault *apply_day(const Call *call, Value *result);
const Fault *apply_hour(const Call *call, Value *result);
const Fault *apply_minute(const Call *call, Value *result);

#endif
