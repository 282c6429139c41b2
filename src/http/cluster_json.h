#pragma once

#include "cluster/roster.h"
#include "http/json.h"

namespace settle::cluster {
class Member;
}

namespace settle::http {

// The reply to GET /v1/cluster. `asked` is as for cluster::ReportOn().
json::object ClusterJson(const cluster::View& view, const cluster::Member* asked);

}  // namespace settle::http
