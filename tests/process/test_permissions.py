"""Walks both request tables as each kind of caller. One not listed here is for admins."""

import json
import re
from pathlib import Path

import pytest
from harness import requests
from harness.codes import Result
from harness.frames import Frame
from harness.openapi import PATHS
from harness.requests import GROUP, TOPIC
from harness.users import basic, start_secured

SOURCE = Path(__file__).parents[2] / "src"


def rights_to(topic, group, other):
    return [f"send:{topic}", f"read:{topic}", f"group:{group}", f"lock:{other}", f"claim:{other}"]


# Every request below names TOPIC, GROUP and "default".
CALLERS = {
    "stranger": rights_to(f"{TOPIC}-*", GROUP[:-1], "other"),
    "sender": [f"send:{TOPIC}"],
    "reader": [f"read:{TOPIC}"],
    "member": [f"group:{GROUP}"],
    "consumer": [f"read:{TOPIC[:3]}*", "group:*"],
    "locker": ["lock:default"],
    "claimer": ["claim:default"],
    "monitor": ["monitor"],
}
USERS = set(CALLERS)
EVERYONE = USERS | {"anonymous", "impostor"}
READERS = {"reader", "consumer"}
MEMBERS = {"member", "consumer"}
TOPIC_USERS = READERS | {"sender", "monitor"}

# Who may, besides admins, by a pattern for "METHOD path". The first match counts.
HTTP = {
    r"\w+ /v1/session|GET /(v1/openapi\.json|healthz|readyz)": EVERYONE,
    r"POST /v1/topics/{topic}/messages": {"sender"},
    r"POST /v1/topics/{topic}/groups/{group}/\w+": {"consumer"},
    r"GET /v1/topics/{topic}": TOPIC_USERS,
    r"GET /v1/groups/{group}(/horizon)?": MEMBERS | {"monitor"},
    r"POST /v1/locks/{name}/(acquire|renew|release)": {"locker"},
    r"GET /v1/locks/{name}": {"locker", "monitor"},
    r"POST /v1/(claims|tokens).*": {"claimer"},
    r"GET /v1/(status|cluster|topics|groups|locks|outboxes|timers|transactions)": {"monitor"},
    r"GET /v1/groups/{group}/diagnosis": {"monitor"},
    r"GET /(metrics|v1/alarms|v1/history)": {"monitor"},
    r".*": set(),
}

REMOTING = {
    "Route ClusterInfo": EVERYONE,
    "Unregister CheckFilter EndTransaction": USERS,
    "Send SendShort SendBatch SendReply SendReplyShort Recall": {"sender"},
    "Pull LitePull Pop Ack ChangeInvisibleTime CommitOffset QueryOffset SendBack": {"consumer"},
    "Heartbeat QueryAssignment": {"consumer"},
    "ListMembers LockQueues UnlockQueues": MEMBERS,
    "FindMessages ViewMessage": READERS,
    "MinOffset MaxOffset SearchOffset EarliestStoreTime TopicStatus TopicConfig": TOPIC_USERS,
    "TopicConfigs GroupConfig GroupConfigs ListTopics ListClusterTopics ListSystemTopics "
    "ListBrokerSystemTopics ListTopicsOfGroup ListReaders GroupProgress AllProgress "
    "ConsumerConnections ProducerConnections ListProducers MemberOffsets BrokerStatus Traffic "
    "BrokerConfig NameServerConfig": {"monitor"},
}


@pytest.fixture
def users(unstarted):
    admin = start_secured(unstarted)
    return {name: admin.add(name, *rights) for name, rights in CALLERS.items()} | {"admin": admin}


def test_each_http_route_serves_just_those_who_may(unstarted, users):
    headers = {name: {"Authorization": basic(name, user.secret)} for name, user in users.items()}
    headers |= {"anonymous": {}, "impostor": {"Authorization": basic("admin", "a wrong secret")}}
    api = unstarted.api()
    served, expected = {}, {}
    for template, operations in PATHS.items():
        path = re.sub(
            r"{\w+}", "default", template.replace("{topic}", TOPIC).replace("{group}", GROUP)
        )
        for method in map(str.upper, operations):
            route = f"{method} {template}"
            who = next(who for pattern, who in HTTP.items() if re.fullmatch(pattern, route))
            expected[route], served[route] = who | {"admin"}, set()
            for name, credentials in headers.items():
                # The unknown field keeps a request that is permitted from being carried out.
                body = None if method in ("GET", "DELETE") else {"unknown": 1}
                reply = api.call(method, path if body else f"{path}?unknown=1", body, credentials)
                if reply.status in (401, 403):
                    assert reply.status == (403 if name in users else 401), (route, name)
                else:
                    served[route].add(name)

    assert served == expected


def served_requests():
    """The names in the request table, with their codes."""
    codes = (SOURCE / "wire/codes.h").read_text().partition("enum class ResultCode")[0]
    numbers = dict(re.findall(r"k(\w+) = (\d+),", codes))
    names = re.findall(r"^ +{k(\w+), ", (SOURCE / "remoting/requests.cc").read_text(), re.M)
    assert len(names) > 60
    return {name: int(numbers[name]) for name in names}


def request_naming_everything(code, position):
    fields = requests.pull(0).fields | {"b": TOPIC, "group": GROUP, "offset": position}
    fields |= {"delayLevel": 1, "extraInfo": "0 1 1 0 0 broker-a 0 0", "invisibleTime": 1}
    consumer = {"groupName": GROUP, "subscriptionDataSet": [{"topic": TOPIC, "subString": "*"}]}
    body = {"consumerGroup": GROUP, "topic": TOPIC, "clientId": "a", "mqSet": []}
    body |= {"clientID": "a", "consumerDataSet": [consumer]}
    return Frame(code, fields, json.dumps(body).encode())


def test_each_rocketmq_request_serves_just_those_who_may(unstarted, users):
    clients = {name: user.connect() for name, user in users.items()}
    clients |= {"anonymous": unstarted.connect(), "impostor": users["admin"].connect()}
    clients["impostor"].secret = "a wrong secret"
    position = clients["admin"].send(b"order").position
    allowed = {name: who for names, who in REMOTING.items() for name in names.split()}
    served, expected = {}, {}
    # What only an admin may do comes last, since some of that removes what the others name.
    for name, code in sorted(served_requests().items(), key=lambda row: row[0] not in allowed):
        request = request_naming_everything(code, position)
        expected[name] = allowed.get(name, set()) | {"admin"}
        served[name] = {
            caller
            for caller, client in clients.items()
            if client.call(request).code != Result.NO_PERMISSION
        }

    assert served == expected
