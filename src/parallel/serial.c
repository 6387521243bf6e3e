#include "parallel/serial.h"

#ifdef MR_MEASURE_SERIAL
#include "base/process.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>

enum { MOST_ACCOUNTS = 8191, MOST_HELD = 16 };

typedef struct {
	const void *turn;
	const char *file;
	int line;
	double seconds;
} Account;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Account accounts[MOST_ACCOUNTS], alone = {.file = "one thread"};

static _Thread_local struct {
	bool is_first;
	unsigned shared_jobs;
	Account *held[MOST_HELD];
	size_t held_count;
	double since;
} self;

static double seconds_of(clockid_t clock)
{
	struct timespec now;
	(void)clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Call before each change of this thread's state. */
static void charge(void)
{
	const double now = seconds_of(CLOCK_THREAD_CPUTIME_ID);
	Account *account = self.held_count > 0 ? self.held[self.held_count - 1] : NULL;
	if (self.is_first && self.shared_jobs == 0)
		account = &alone;
	pthread_mutex_lock(&lock);
	if (account)
		account->seconds += now - self.since;
	pthread_mutex_unlock(&lock);
	self.since = now;
}

void serial_enter_jobs(bool is_shared)
{
	charge();
	self.shared_jobs += is_shared;
}

void serial_leave_jobs(bool is_shared)
{
	charge();
	self.shared_jobs -= is_shared;
	if (is_shared && self.shared_jobs == 0)
		self.held_count = 0;
}

static size_t place_among_held(const void *turn)
{
	size_t i = 0;
	while (i < self.held_count && self.held[i]->turn != turn)
		i++;
	return i;
}

void serial_hold(const void *turn, const char *file, int line)
{
	if (place_among_held(turn) < self.held_count || self.held_count == MOST_HELD)
		return;
	charge();
	pthread_mutex_lock(&lock);
	Account *account = &accounts[(uintptr_t)turn % MOST_ACCOUNTS];
	for (size_t tries = 1; tries < MOST_ACCOUNTS && account->turn &&
	                       (account->turn != turn || account->line != line);
	     tries++)
		account = &accounts[((uintptr_t)turn + tries) % MOST_ACCOUNTS];
	if (!account->turn)
		*account = (Account){turn, file, line, 0};
	pthread_mutex_unlock(&lock);
	self.held[self.held_count++] = account;
}

void serial_release(const void *turn)
{
	const size_t place = place_among_held(turn);
	if (place == self.held_count)
		return;
	charge();
	self.held[place] = self.held[--self.held_count];
}

static bool is_busiest(const Account *account)
{
	for (const Account *other = accounts; other < accounts + MOST_ACCOUNTS; other++)
		if (other->line == account->line && strcmp(other->file, account->file) == 0 &&
		    (other->seconds > account->seconds ||
		     (other->seconds == account->seconds && other < account)))
			return false;
	return true;
}

static void append(const char *variable, const Account *place, double serial, double total)
{
	FILE *file = environment(variable) ? fopen(environment(variable), "a") : NULL;
	if (!file)
		return;
	(void)fprintf(file, "%s\t%.6f\t%.6f", tool_name, serial, total);
	if (place)
		(void)fprintf(file, "\t%s:%d", place->file, place->line);
	(void)fputc('\n', file);
	(void)fclose(file);
}

__attribute__((constructor)) static void start(void)
{
	self.is_first = true;
}

__attribute__((destructor)) static void report(void)
{
	charge();
	const double total = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
	pthread_mutex_lock(&lock);
	double serial = alone.seconds;
	append("MR_SERIAL_PLACES", &alone, serial, total);
	for (const Account *account = accounts; account < accounts + MOST_ACCOUNTS; account++) {
		if (account->seconds > 0 && is_busiest(account)) {
			serial += account->seconds;
			append("MR_SERIAL_PLACES", account, account->seconds, total);
		}
	}
	append("MR_SERIAL", NULL, serial, total);
	pthread_mutex_unlock(&lock);
}
#endif
