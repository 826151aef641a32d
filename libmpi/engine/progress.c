#include "engine/progress.h"

#include "engine/backlog.h"
#include "engine/observation.h"
#include "engine/sleep.h"
#include "engine/transports.h"

/* So that steady traffic in shared memory cannot starve the network. */
#define THOROUGH_EVERY 512

/* The tasks that want a step. One that is being stepped is out of the queue. */
static STAILQ_HEAD(, task) tasks = STAILQ_HEAD_INITIALIZER(tasks);
static size_t task_count;

static STAILQ_HEAD(, chore) chores = STAILQ_HEAD_INITIALIZER(chores);

static atomic_uint rounds;
uint64_t engine_task_steps;

static void enqueue(struct task *task)
{
    task->parked = false;
    STAILQ_INSERT_TAIL(&tasks, task, queue);
    task_count++;
}

void task_start(struct task *task)
{
    enqueue(task);
    sleepers_stir();
}

void task_wake(struct task *task)
{
    task->woken = true;
    if (task->parked)
        task_start(task);
}

static bool step_first_task(void)
{
    struct task *task = STAILQ_FIRST(&tasks);

    STAILQ_REMOVE_HEAD(&tasks, queue);
    task_count--;
    task->woken = false;

    enum task_state state = task->step(task);
    if (state == TASK_OVER)
        return true;

    if (state == TASK_PARKED && !task->woken)
        task->parked = true;
    else
        enqueue(task);
    return state != TASK_POLLING || task->woken;
}

/* A step may release the lock, and then other threads take tasks from the queue too. */
static bool step_tasks(void)
{
    bool advanced = false;

    for (size_t turns = task_count; turns > 0 && task_count > 0; turns--)
        advanced |= step_first_task();
    return advanced;
}

void chore_post(struct chore *chore)
{
    if (!chore->is_due)
        STAILQ_INSERT_TAIL(&chores, chore, queue);
    chore->is_due = true;
}

/* A send that a chore starts may move packets, and so come here again. */
OUT_OF_LINE static bool do_chores(void)
{
    static bool is_busy;

    if (is_busy)
        return false;

    is_busy = true;
    for (struct chore *chore; (chore = STAILQ_FIRST(&chores));) {
        STAILQ_REMOVE_HEAD(&chores, queue);
        chore->is_due = false;
        chore->run(chore);
    }
    is_busy = false;
    return true;
}

static bool move_packets(bool thoroughly)
{
    bool moved = transports_progress(thoroughly || backlog_is_held());

    if (unlikely(!STAILQ_EMPTY(&chores)))
        moved |= do_chores();
    moved |= backlog_progress();
    if (moved)
        sleepers_stir();
    return moved;
}

OUT_OF_LINE bool progress_packets(void)
{
    return move_packets(true);
}

void engine_flush(void)
{
    if (unlikely(backlog_is_held()))
        progress_packets();
}

bool progress_round(bool thoroughly)
{
    unsigned round = progress_rounds() + 1;

    atomic_store_explicit(&rounds, round, memory_order_relaxed);

    bool advanced = move_packets(thoroughly || round % THOROUGH_EVERY == 0);
    if (task_count && step_tasks()) {
        engine_task_steps++;
        sleepers_stir();
        return true;
    }
    return advanced;
}

unsigned progress_rounds(void)
{
    return atomic_load_explicit(&rounds, memory_order_relaxed);
}
