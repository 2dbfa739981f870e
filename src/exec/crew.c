#include "exec/crew.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/workers.h"
#include "exec/aggregate.h"
#include "exec/twin.h"

enum {
    TRIAL_BATCHES = 8,   /* between two looks at where the time goes */
    PARCELS_PER_LANE = 3 /* waiting in the queue */
};

/* A copy of a batch. */
typedef struct Parcel {
    Arena values;
    Batch rows;
    struct Parcel *next;
} Parcel;

typedef struct Lane {
    Crew *crew;
    Job job;
    Environment environment;
    Execution execution;
    Operator inlet; /* stands in for the feeder */
    Operator *aggregate;
    Parcel *in_hand;
    bool is_busy, has_failed;
    Error error;
} Lane;

struct Crew {
    Operator *feeder, *aggregate;
    Workers *workers;
    Cancel cancel; /* the lanes': the statement's, or the end of the crew */
    List lanes;
    size_t most_lanes;

    bool is_worthwhile;
    size_t trial_batches;
    int64_t left_at, feeding_micros, other_micros;

    pthread_mutex_t lock; /* for what follows, and each lane's is_busy */
    Parcel *queue, *spare;
    size_t queued_count;
    bool must_end; /* a lane has failed, or is out of memory */
};

/* ---- A lane, on a worker ---- */

static bool inlet_next(Operator *op, Batch *out, Error *error) {
    Lane *lane = op->state;
    Crew *crew = lane->crew;
    pthread_mutex_lock(&crew->lock);
    if (lane->in_hand != NULL) {
        lane->in_hand->next = crew->spare;
        crew->spare = lane->in_hand;
    }
    crew->must_end |= ((Aggregation *)lane->aggregate->state)->overflow->is_full;
    lane->in_hand = crew->queue;
    if (lane->in_hand != NULL) {
        crew->queue = lane->in_hand->next;
        crew->queued_count--;
        *out = lane->in_hand->rows;
    }
    pthread_mutex_unlock(&crew->lock);
    return true;
}

static const OperatorOps inlet_operator = {.next = inlet_next, .rewind = operator_rewind_nothing};

/* Works until the queue is empty. */
static void run_lane(void *context) {
    Lane *lane = context;
    Crew *crew = lane->crew;
    for (bool has_work = true; has_work;) {
        twins_restart(&lane->inlet);
        lane->has_failed = lane->has_failed || !aggregation_read(lane->aggregate->state, &lane->error);
        pthread_mutex_lock(&crew->lock);
        crew->must_end |= lane->has_failed;
        has_work = lane->is_busy = !lane->has_failed && crew->queue != NULL;
        pthread_mutex_unlock(&crew->lock);
    }
}

static void follow_statement(void *context) {
    Crew *crew = context;
    const Cancel *own = operator_cancel(crew->aggregate);
    if (own != NULL && cancel_is_due(&(Cancel){atomic_load(&own->requested), atomic_load(&own->deadline)}))
        cancel_request(&crew->cancel);
}

/* ---- Forming and ending ---- */

static void free_parcels(Parcel *parcel) {
    for (Parcel *next; parcel != NULL; parcel = next) {
        next = parcel->next;
        arena_free(&parcel->values);
        free(parcel);
    }
}

static void disband(Crew *crew) {
    cancel_request(&crew->cancel);
    LIST_EACH (Lane, lane, crew->lanes) {
        workers_withdraw(crew->workers, &lane->job);
        twins_close(&lane->inlet);
        environment_free(&lane->environment);
        arena_free(&lane->execution.arena);
        if (lane->in_hand != NULL) lane->in_hand->next = NULL;
        free_parcels(lane->in_hand);
    }
    free_parcels(crew->queue);
    free_parcels(crew->spare);
    crew->lanes.count = 0;
    crew->queue = crew->spare = NULL;
    crew->feeder->fed_crew = crew->aggregate->crew = NULL;
}

static void free_crew(void *object) {
    Crew *crew = object;
    disband(crew);
    pthread_mutex_destroy(&crew->lock);
}

bool crew_form(Operator *feeder, Error *error) {
    const Environment *environment = operator_context(feeder)->environment;
    if (environment->workers == NULL || environment_lanes(environment) < 2 || feeder->original != NULL) return true;
    Operator *aggregate = twins_aggregate_above(feeder);
    if (aggregate == NULL || aggregate->crew != NULL) return true;
    Crew *crew = arena_alloc(&aggregate->arena, sizeof *crew, error);
    TRY(crew);
    *crew = (Crew){feeder,
                   aggregate,
                   environment->workers,
                   {.heartbeat = follow_statement, .context = crew},
                   .most_lanes = environment_lanes(environment) - 1,
                   .is_worthwhile = environment->threads > 0,
                   .left_at = clock_monotonic()};
    pthread_mutex_init(&crew->lock, NULL);
    TRY(arena_defer(&aggregate->arena, free_crew, crew, error));
    feeder->fed_crew = aggregate->crew = crew;
    return true;
}

static Lane *add_lane(Crew *crew, Error *error) {
    Arena *arena = &crew->aggregate->arena;
    const ExecOptions *options = &crew->feeder->execution->options;
    Lane *lane = arena_alloc(arena, sizeof *lane, error);
    TRY(list_push_made(arena, &crew->lanes, lane, error));
    lane->crew = crew;
    lane->job = (Job){run_lane, lane};
    lane->environment = environment_fork(options->context.environment);
    lane->environment.cancel = &crew->cancel;
    lane->execution.batch_rows = crew->feeder->execution->batch_rows;
    lane->execution.options.context = options->context;
    lane->execution.options.context.environment = &lane->environment;
    lane->inlet = (Operator){&inlet_operator,         &lane->execution, crew->feeder->plan,
                             .repeats = true,         .state = lane,    .dependencies = crew->feeder->dependencies,
                             .original = crew->feeder};
    TRY(lane->aggregate = twins_open(&lane->inlet, crew->aggregate, error));
    crew->aggregate->statistics.threads = 1 + crew->lanes.count;
    return lane;
}

static bool finish_lanes(Crew *crew, List *parts, Error *error) {
    LIST_EACH (Lane, lane, crew->lanes) {
        workers_finish(crew->workers, &lane->job);
        TRY(cancel_check(operator_cancel(crew->aggregate), error));
        if (lane->has_failed) *error = lane->error;
        TRY(!lane->has_failed && list_push(&crew->aggregate->arena, parts, lane->aggregate->state, error));
    }
    return true;
}

bool crew_dismiss(Crew *crew, Error *error) {
    List parts = {0};
    crew->feeder->fed_crew = crew->aggregate->crew = NULL;
    bool merged = finish_lanes(crew, &parts, error) && aggregation_merge(crew->aggregate->state, parts, error);
    disband(crew);
    return merged;
}

/* ---- Feeding ---- */

static bool copy_column(const Vector *from, Selection rows, Arena *arena, Vector *to, Error *error) {
    size_t width = storage_width(from->storage);
    char *data = arena_bytes(arena, rows.count * (width + 1) + width, error);
    TRY(data);
    data += -(uintptr_t)data % width;
    *to = (Vector){.data = data, .nulls = (bool *)data + rows.count * width, from->type, from->storage};
    if (selection_extent(rows) == rows.count) {
        memcpy(to->data, from->data, rows.count * width);
        memcpy(to->nulls, from->nulls, rows.count);
    } else {
        vector_gather(to, from, rows.rows, selection_first(rows.count));
    }
    for (size_t i = 0; to->storage == STORAGE_TEXT && i < rows.count; i++) {
        if (to->nulls[i]) continue;
        char *bytes = arena_bytes(arena, to->texts[i].length, error);
        TRY(bytes);
        bytes_copy(bytes, to->texts[i].data, to->texts[i].length);
        to->texts[i].data = bytes;
    }
    for (size_t i = 0; to->storage == STORAGE_NUMERIC && i < rows.count; i++) {
        if (to->nulls[i] || to->numerics[i].kind != NUMERIC_BIG) continue;
        Value value = vector_get(to, i);
        TRY(value_keep(to->type, arena, &value, error));
        vector_set(to, i, &value);
    }
    return true;
}

static bool fill_parcel(Parcel *parcel, const Batch *rows, Error *error) {
    Arena *arena = &parcel->values;
    arena_reset(arena);
    parcel->rows = (Batch){arena_array(arena, rows->column_count, sizeof(Vector), error), rows->column_count,
                           batch_all_rows, rows->row_count};
    TRY(parcel->rows.columns);
    for (size_t i = 0; i < rows->column_count; i++)
        TRY(copy_column(&rows->columns[i], selection_of(rows), arena, &parcel->rows.columns[i], error));
    return true;
}

/* Queues a copy of the rows, and sets a lane to work unless all are at it. */
static bool hand_over(Crew *crew, Parcel *parcel, const Batch *rows, Error *error) {
    TRY(parcel != NULL || (parcel = memory_alloc(1, sizeof *parcel, error)));
    parcel->next = NULL;
    if (!fill_parcel(parcel, rows, error)) {
        free_parcels(parcel);
        return false;
    }
    Lane *idle = NULL;
    pthread_mutex_lock(&crew->lock);
    parcel->next = crew->queue;
    crew->queue = parcel;
    bool is_behind = ++crew->queued_count > crew->lanes.count;
    LIST_EACH (Lane, lane, crew->lanes) {
        if (idle == NULL && !lane->is_busy) idle = lane;
    }
    pthread_mutex_unlock(&crew->lock);
    if (idle == NULL && is_behind && crew->lanes.count < crew->most_lanes) TRY(idle = add_lane(crew, error));
    if (idle == NULL) return true;
    workers_withdraw(crew->workers, &idle->job);
    idle->is_busy = true;
    workers_offer(crew->workers, &idle->job);
    return true;
}

/* Copying does not pay while the feeder itself takes most of the time. */
static bool feed_on_trial(Crew *crew, Batch *out, Error *error) {
    int64_t start = clock_monotonic();
    TRY(operator_produce(crew->feeder, out, error));
    crew->other_micros += start - crew->left_at;
    crew->left_at = clock_monotonic();
    crew->feeding_micros += crew->left_at - start;
    if (++crew->trial_batches % TRIAL_BATCHES == 0) crew->is_worthwhile = 2 * crew->other_micros > crew->feeding_micros;
    return out->row_count > 0 || crew_dismiss(crew, error);
}

bool crew_feed(Crew *crew, Batch *out, Error *error) {
    if (!crew->is_worthwhile) return feed_on_trial(crew, out, error);
    for (;;) {
        *out = (Batch){.rows = batch_all_rows};
        TRY(cancel_check(operator_cancel(crew->feeder), error) && operator_produce(crew->feeder, out, error));
        pthread_mutex_lock(&crew->lock);
        bool ends = out->row_count == 0 || crew->must_end;
        bool is_wide = crew->feeder->most_rows > 0;
        bool has_room = !ends && !is_wide && crew->queued_count < PARCELS_PER_LANE * MAX(crew->lanes.count, 1);
        Parcel *parcel = has_room ? crew->spare : NULL;
        if (parcel != NULL) crew->spare = parcel->next;
        pthread_mutex_unlock(&crew->lock);
        if (!has_room) return !ends || crew_dismiss(crew, error);
        TRY(hand_over(crew, parcel, out, error));
    }
}
