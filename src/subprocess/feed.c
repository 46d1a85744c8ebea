#include "subprocess/feed.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A child that does not read all of its input is within its rights, so a failure ends the feed. */
static void pour(void *user)
{
    ewi_feed *feed = user;
    size_t left = feed->length - feed->written;
    ssize_t count = ewi_port_write(feed->port, feed->data + feed->written, left);
    if (count > 0)
        feed->written += (size_t)count;
    if (count == -EAGAIN || (count > 0 && (size_t)count < left))
        ewi_port_await(feed->port, EWI_WRITABLE, pour, feed);
    else
        ewi_feed_free(feed);
}

bool ewi_feed_start(ewi_feed *feed, ewi_port *port, const void *data, size_t length)
{
    *feed = (ewi_feed){.port = port, .data = malloc(length), .length = length};
    if (!feed->data)
        return false;
    memcpy(feed->data, data, length);
    pour(feed);
    return true;
}

void ewi_feed_free(ewi_feed *feed)
{
    if (feed->port)
        ewi_port_shut(feed->port);
    free(feed->data);
    *feed = (ewi_feed){0};
}
