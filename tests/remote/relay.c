#include "relay.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    PIECE = 64 << 10,
    QUEUE = 64
};

/* An empty one is the end. */
typedef struct piece {
    int64_t due_us;
    size_t length;
    char data[PIECE];
} piece;

typedef struct lane {
    relay *owner;
    pthread_t thread;
    int from;
    int to;
    int far_end; /* of `from`, until it is taken */
    bool held;
    bool waiting;
    uint64_t carried;
    uint64_t cut_at;
    unsigned lines_left; /* until `after_lines` counts */
    uint64_t after_lines;
    piece *queue;
    size_t first;
    size_t count;
    bool ended;
} lane;

struct relay {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    lane lanes[2];
    int64_t delay_us;
    bool cut;
    bool asked; /* the last bytes went up */
    unsigned round_trips;
};

static int64_t now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void unlock(relay *self)
{
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

void relay_cut(relay *self)
{
    pthread_mutex_lock(&self->lock);
    self->cut = true;
    shutdown(self->lanes[RELAY_UP].from, SHUT_RDWR);
    shutdown(self->lanes[RELAY_DOWN].from, SHUT_RDWR);
    unlock(self);
}

/* Waits out a hold, and returns how much of `length` may go. */
static size_t admit(lane *way, const char *data, size_t length)
{
    relay *self = way->owner;
    pthread_mutex_lock(&self->lock);
    way->waiting = true;
    pthread_cond_broadcast(&self->changed);
    while (way->held && !self->cut)
        pthread_cond_wait(&self->changed, &self->lock);
    way->waiting = false;
    for (size_t i = 0; way->lines_left && i < length; i++) {
        if (data[i] == '\n' && --way->lines_left == 0)
            way->cut_at = way->carried + i + 1 + way->after_lines;
    }
    uint64_t room = way->cut_at > way->carried ? way->cut_at - way->carried : 0;
    size_t admitted = length < room ? length : (size_t)room;
    way->carried += admitted;
    bool up = way == &self->lanes[RELAY_UP];
    self->round_trips += self->asked && !up;
    self->asked = up;
    unlock(self);
    return admitted;
}

static bool deliver(lane *way, const piece *next)
{
    size_t length = admit(way, next->data, next->length);
    bool sent = send(way->to, next->data, length, MSG_NOSIGNAL) == (ssize_t)length;
    if (length < next->length)
        relay_cut(way->owner);
    else if (length == 0)
        shutdown(way->to, SHUT_WR);
    return sent && length == next->length && length > 0;
}

static void *carry(void *user)
{
    lane *way = user;
    for (;;) {
        int64_t wait_us = way->count ? way->queue[way->first].due_us - now_us() : 1000000;
        if (wait_us <= 0) {
            if (!deliver(way, &way->queue[way->first]))
                return NULL;
            way->first = (way->first + 1) % QUEUE;
            way->count--;
            continue;
        }
        struct pollfd input = {way->ended || way->count == QUEUE ? -1 : way->from, POLLIN, 0};
        struct timespec wait = {wait_us / 1000000, wait_us % 1000000 * 1000};
        if (ppoll(&input, 1, &wait, NULL) <= 0)
            continue;
        way->first = way->count ? way->first : 0;
        piece *last = &way->queue[(way->first + way->count++) % QUEUE];
        ssize_t length = read(way->from, last->data, PIECE);
        last->length = length > 0 ? (size_t)length : 0;
        last->due_us = now_us() + way->owner->delay_us;
        way->ended = length <= 0;
    }
}

relay *relay_new(unsigned delay_ms)
{
    relay *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    self->delay_us = (int64_t)delay_ms * 1000;
    for (size_t i = 0; i < 2; i++) {
        int ends[2];
        lane *way = &self->lanes[i];
        way->queue = malloc(QUEUE * sizeof *way->queue);
        if (!way->queue || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
            abort();
        way->owner = self;
        way->cut_at = UINT64_MAX;
        way->from = self->lanes[1 - i].to = ends[0];
        way->far_end = ends[1];
    }
    for (size_t i = 0; i < 2; i++) {
        if (pthread_create(&self->lanes[i].thread, NULL, carry, &self->lanes[i]) != 0)
            abort();
    }
    return self;
}

int relay_take_end(relay *self, relay_way way)
{
    int end = self->lanes[way].far_end;
    self->lanes[way].far_end = -1;
    return end;
}

void relay_hold(relay *self, relay_way way, bool held)
{
    pthread_mutex_lock(&self->lock);
    self->lanes[way].held = held;
    unlock(self);
}

void relay_await_held(relay *self, relay_way way)
{
    pthread_mutex_lock(&self->lock);
    while (!self->lanes[way].waiting)
        pthread_cond_wait(&self->changed, &self->lock);
    unlock(self);
}

void relay_cut_at(relay *self, relay_way way, uint64_t offset)
{
    pthread_mutex_lock(&self->lock);
    self->lanes[way].cut_at = offset;
    unlock(self);
}

void relay_cut_after_lines(relay *self, relay_way way, unsigned lines, uint64_t offset)
{
    pthread_mutex_lock(&self->lock);
    self->lanes[way].lines_left = lines;
    self->lanes[way].after_lines = offset;
    unlock(self);
}

void relay_inject(relay *self, relay_way way, const void *data, size_t length)
{
    send(self->lanes[way].to, data, length, MSG_NOSIGNAL);
}

uint64_t relay_carried(relay *self, relay_way way)
{
    pthread_mutex_lock(&self->lock);
    uint64_t carried = self->lanes[way].carried;
    unlock(self);
    return carried;
}

unsigned relay_round_trips(relay *self)
{
    pthread_mutex_lock(&self->lock);
    unsigned count = self->round_trips;
    unlock(self);
    return count;
}

void relay_free(relay *self)
{
    if (!self)
        return;
    relay_cut(self);
    for (size_t i = 0; i < 2; i++)
        pthread_join(self->lanes[i].thread, NULL);
    for (size_t i = 0; i < 2; i++) {
        if (self->lanes[i].far_end >= 0)
            close(self->lanes[i].far_end);
        close(self->lanes[i].from);
        free(self->lanes[i].queue);
    }
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
