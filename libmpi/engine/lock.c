#include "engine/lock.h"

#include "engine/sleep.h"

#include <keel/os/fence.h>

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

/* Taking the mutex this often in a row earns the bias. */
#define STREAK_FOR_BIAS 64

/* After this many yields a thread stops competing, and waits in the kernel. */
#define POLITE_TRIES 16

_Thread_local struct lock_user lock_user;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t turnstile = PTHREAD_MUTEX_INITIALIZER;
static atomic_int contenders;
static atomic_int starving;

/* The mutex guards these. */
static struct lock_user *favourite;
static const struct lock_user *last_user;
static unsigned streak;
static bool bias_allowed;
static pthread_key_t exit_key;

static bool try_mutex(void)
{
    return !atomic_load_explicit(&starving, memory_order_relaxed) &&
           pthread_mutex_trylock(&mutex) == 0;
}

/* A mutex alone would let a busy thread keep winning. Nobody gets past one that is starving. */
static void take_mutex_in_turn(void)
{
    starving++;
    pthread_mutex_lock(&turnstile);
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&turnstile);
    starving--;
}

static void take_mutex(void)
{
    bool taken = try_mutex();

    if (taken)
        return;

    contenders++;
    for (int tries = 0; tries < POLITE_TRIES && !taken; tries++) {
        sched_yield();
        taken = try_mutex();
    }
    if (!taken)
        take_mutex_in_turn();
    contenders--;
}

/* After the fence, either the favourite sees that it has no bias, or this sees it inside. */
static void revoke_bias(void)
{
    atomic_store_explicit(&favourite->biased, false, memory_order_relaxed);
    keel_os_fence_threads();

    for (int tries = 0; atomic_load_explicit(&favourite->inside, memory_order_acquire); tries++) {
        if (tries < POLITE_TRIES)
            sched_yield();
        else
            usleep(50);
    }
    favourite = NULL;
}

void lock_slowly(void)
{
    atomic_store_explicit(&lock_user.inside, false, memory_order_release);
    take_mutex();
    if (favourite)
        revoke_bias();

    streak = last_user == &lock_user ? streak + 1 : 0;
    last_user = &lock_user;
}

/* While threads sleep, every unlock must look after them, which the biased one would not. */
static bool has_earned_bias(void)
{
    return bias_allowed && streak >= STREAK_FOR_BIAS && !contenders && !sleepers_exist() &&
           pthread_setspecific(exit_key, &lock_user) == 0;
}

void unlock_slowly(void)
{
    sleepers_review();
    if (has_earned_bias()) {
        favourite = &lock_user;
        atomic_store_explicit(&lock_user.biased, true, memory_order_relaxed);
    }
    pthread_mutex_unlock(&mutex);
}

void lock_pass_around(void)
{
    unlock();
    if (atomic_load_explicit(&contenders, memory_order_relaxed))
        sched_yield();
    lock();
}

/* A thread's flags vanish with it, so nobody may look for them afterwards. */
static void give_up_bias_at_exit(void *user)
{
    take_mutex();
    if (favourite == user)
        favourite = NULL;
    atomic_store_explicit(&lock_user.biased, false, memory_order_relaxed);
    pthread_mutex_unlock(&mutex);
}

void lock_allow_bias(void)
{
    bias_allowed = pthread_key_create(&exit_key, give_up_bias_at_exit) == 0;
    streak = STREAK_FOR_BIAS;
}
