/* For a server, which holds a client's world to its own. */
#include "sandbox/network/hosts.h"
#include "providers/local/local.h"

bool ewi_local_hosts_within(const char *const *hosts, const char *const *ceiling)
{
    for (; hosts && *hosts; hosts++) {
        ewi_host host;
        if (!ewi_host_parse_rule(*hosts, &host) || !ewi_hosts_allow(ceiling, &host))
            return false;
    }
    return true;
}
