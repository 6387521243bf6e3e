#include "parallel/pool.h"

#include "base/memory.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
	STACK_SIZE = 2 * MIB,
	/* Most waits are shorter than falling asleep and waking takes. */
	YIELDS_BEFORE_SLEEP = 200,
};

typedef struct {
	Job *job;
	void *context;
	size_t count;
	_Atomic size_t next_job;
	_Atomic size_t next_worker;
} Crew;

static size_t yields = YIELDS_BEFORE_SLEEP;

int thread_start(pthread_t *thread, void *(*body)(void *), void *argument)
{
	pthread_attr_t attributes;
	int error = pthread_attr_init(&attributes);
	if (error)
		return error;
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	error = pthread_create(thread, &attributes, body, argument);
	pthread_attr_destroy(&attributes);
	return error;
}

static void *take_jobs(void *argument)
{
	Crew *crew = argument;
	const size_t worker = crew->next_worker++;
	for (size_t number; (number = crew->next_job++) < crew->count;)
		crew->job(crew->context, worker, number);
	return NULL;
}

void run_jobs(size_t count, size_t threads, Job *job, void *context)
{
	Crew crew = {.job = job, .context = context, .count = count};
	pthread_t *helpers = allocate(threads, sizeof *helpers);
	size_t started = 0;
	while (started + 1 < min_size(threads, count) &&
	       thread_start(&helpers[started], take_jobs, &crew) == 0)
		started++;
	take_jobs(&crew);
	while (started > 0)
		pthread_join(helpers[--started], NULL);
	free(helpers);
}

void turns_sleep_at_once(void)
{
	yields = 0;
}

void turn_wait(Turn *turn, uint64_t ticket)
{
	for (size_t i = 0; turn->serving < ticket && i < yields; i++)
		sched_yield();
	if (turn->serving >= ticket)
		return;
	pthread_mutex_lock(&turn->lock);
	turn->sleepers++;
	while (turn->serving < ticket)
		pthread_cond_wait(&turn->changed, &turn->lock);
	turn->sleepers--;
	pthread_mutex_unlock(&turn->lock);
}

void turn_pass(Turn *turn)
{
	turn->serving++;
	if (turn->sleepers == 0)
		return;
	pthread_mutex_lock(&turn->lock);
	pthread_cond_broadcast(&turn->changed);
	pthread_mutex_unlock(&turn->lock);
}
