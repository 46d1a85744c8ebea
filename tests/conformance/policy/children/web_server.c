/* A web server on loopback, which prints its port and ends with its stdin. It answers each request
 * with that request's head, and never closes a connection first, whatever it is asked. */
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void serve(int client)
{
    char head[8192];
    size_t length = 0;
    while (length < sizeof head - 1 && read(client, head + length, 1) == 1) {
        head[++length] = '\0';
        if (length < 4 || strcmp(head + length - 4, "\r\n\r\n") != 0)
            continue;
        dprintf(client, "HTTP/1.1 %s\r\nContent-Length: %zu\r\n\r\n%s",
                strstr(head, "unwelcome") ? "403 No" : "200 OK", length, head);
        length = 0;
    }
}

int main(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 64) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
        return 1;
    dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));
    struct pollfd fds[] = {{listener, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    while (poll(fds, 2, 120000) > 0 && !fds[1].revents) {
        int client = accept(listener, NULL, NULL);
        if (client >= 0 && fork() == 0) {
            alarm(120);
            serve(client);
            return 0;
        }
        if (client >= 0)
            close(client);
    }
    return 0;
}
