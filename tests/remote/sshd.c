#include "sshd.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PORT_ATTEMPTS = 5
};

/* Keys and both configs, for the port in $2. Clients may be forwarded to that, and to $3. */
static const char set_up_script[] =
    "cd \"$1\" && rm -f host* user* &&\n"
    "ssh-keygen -q -t ed25519 -N '' -f host && ssh-keygen -q -t ed25519 -N '' -f user &&\n"
    "echo \"[127.0.0.1]:$2 $(cat host.pub)\" >known_hosts &&\n"
    "cat >sshd_config <<END && cat >ssh_config <<END\n"
    "ListenAddress 127.0.0.1:$2\n"
    "HostKey \"$1/host\"\n"
    "AuthorizedKeysFile \"$1/user.pub\"\n"
    "AcceptEnv LC_* CHOSEN\n"
    "AuthenticationMethods publickey\n"
    "AllowAgentForwarding no\n"
    "AllowStreamLocalForwarding no\n"
    "AllowTcpForwarding local\n"
    "PermitOpen 127.0.0.1:$2 127.0.0.1:$3\n"
    "PermitUserRC no\n"
    "PidFile none\n"
    "StrictModes no\n"
    "UsePAM no\n"
    "MaxSessions 200\n"
    "SetEnv \"HOME=$1\" \"PATH=$PATH\" \"TMPDIR=${TMPDIR:-/tmp}\"\n"
    "END\n"
    "Host " SSHD_STRANGER "\n"
    "  UserKnownHostsFile /dev/null\n"
    "Host " SSHD_SHARED_HOST "\n"
    "  ControlPath \"$1/master\"\n"
    "Host *\n"
    "  HostName 127.0.0.1\n"
    "  Port $2\n"
    "  IdentityFile \"$1/user\"\n"
    "  IdentitiesOnly yes\n"
    "  IdentityAgent none\n"
    "  StrictHostKeyChecking yes\n"
    "  UserKnownHostsFile \"$1/known_hosts\"\n"
    "  GlobalKnownHostsFile /dev/null\n"
    "  UpdateHostKeys no\n"
    "  KexAlgorithms curve25519-sha256\n"
    "END\n";

/* The child gets `input` and `output` unless they are -1, and does not outlive this process. */
static pid_t start(const char *const *argv, int input, int output)
{
    pid_t pid = fork();
    if (pid != 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if ((input < 0 || dup2(input, 0) == 0) &&
        (output < 0 || (dup2(output, 1) == 1 && dup2(output, 2) == 2))) {
        char *const *plain;
        memcpy(&plain, &argv, sizeof plain);
        execvp(argv[0], plain);
    }
    perror(argv[0]);
    _exit(127);
}

static void stop(pid_t *pid)
{
    if (*pid > 0 && kill(*pid, SIGTERM) == 0)
        waitpid(*pid, NULL, 0);
    *pid = 0;
}

/* Starts a program, and waits until it prints `sign`. Returns the pipe that it prints to, or -1. */
static int start_until(const char *const *argv, int input, const char *sign, pid_t *pid)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    *pid = start(argv, input, ends[1]);
    close(ends[1]);
    char said[2048] = "";
    size_t length = 0;
    for (ssize_t count; (count = read(ends[0], said + length, sizeof said - 1 - length)) > 0;) {
        length += (size_t)count;
        if (strstr(said, sign))
            return ends[0];
    }
    fprintf(stderr, "%s did not start: %s\n", argv[0], said);
    close(ends[0]);
    stop(pid);
    return -1;
}

/* One that was free just now. */
static unsigned pick_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(probe, (struct sockaddr *)&address, length) == 0)
        getsockname(probe, (struct sockaddr *)&address, &length);
    close(probe);
    return ntohs(address.sin_port);
}

static bool try_port(sshd *self, unsigned port, unsigned permitted)
{
    char number[16];
    char other[16];
    char config[sizeof self->config];
    snprintf(number, sizeof number, "%u", port);
    snprintf(other, sizeof other, "%u", permitted ? permitted : port);
    snprintf(config, sizeof config, "%s/sshd_config", self->directory);
    const char *const set_up[] = {"sh",   "-c",  set_up_script, "sh", self->directory,
                                  number, other, NULL};
    int status = -1;
    pid_t pid = start(set_up, -1, -1);
    if (pid < 0 || waitpid(pid, &status, 0) != pid || status != 0)
        return false;
    const char *const argv[] = {"/usr/sbin/sshd", "-D", "-e", "-f", config, NULL};
    self->log = start_until(argv, -1, "Server listening", &self->server);
    return self->log >= 0;
}

bool sshd_start(sshd *self)
{
    return sshd_start_permitting(self, 0);
}

bool sshd_start_permitting(sshd *self, unsigned port)
{
    *self = (sshd){.log = -1, .master_input = -1, .master_output = -1};
    const char *temp = getenv("TMPDIR");
    snprintf(self->directory, sizeof self->directory, "%s/ew-sshd-XXXXXX", temp ? temp : "/tmp");
    if (!mkdtemp(self->directory)) {
        perror(self->directory);
        self->directory[0] = '\0';
        return false;
    }
    snprintf(self->config, sizeof self->config, "%s/ssh_config", self->directory);
    /* As root, sshd insists on this empty directory, which its service would have made. */
    if (geteuid() == 0)
        (void)mkdir("/run/sshd", 0755);
    for (int attempt = 0; attempt < PORT_ATTEMPTS; attempt++) {
        if (try_port(self, pick_port(), port))
            return true;
    }
    return false;
}

bool sshd_share(sshd *self)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    const char *const argv[] = {
        "ssh", "-F", self->config, "-M", SSHD_SHARED_HOST, "echo connected; exec cat", NULL};
    int output = start_until(argv, ends[0], "connected", &self->master);
    close(ends[0]);
    self->master_input = ends[1];
    self->master_output = output;
    return output >= 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void sshd_stop(sshd *self)
{
    stop(&self->master);
    stop(&self->server);
    const int fds[] = {self->log, self->master_input, self->master_output};
    for (size_t i = 0; i < sizeof fds / sizeof *fds; i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
    if (self->directory[0])
        nftw(self->directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
