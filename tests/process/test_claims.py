"""Idempotent requests and one-time tokens."""

from harness.waiting import wait_until

CLAIM = "/v1/claims/pay-7"
HOUR_MS = 3_600_000


def try_claim(api, **fields):
    return api.try_post(f"{CLAIM}/claim", **{"fingerprint": "f", "ttl_ms": HOUR_MS} | fields)


def claim(api, **fields):
    return try_claim(api, **fields).demand()


def at_once(server, path, fields):
    """The statuses that many callers get."""
    callers = [server.api() for _ in range(20)]
    for caller in callers:
        caller.start("POST", path, fields)
    return sorted(caller.finish().status for caller in callers)


def test_a_repeat_is_told_running_then_gets_the_result_through_kills(server, api):
    secret = claim(api)["secret"]
    server.kill()
    server.start()
    assert [try_claim(api, fingerprint=each).status for each in "fg"] == [409, 422]

    for _ in range(2):
        api.post(f"{CLAIM}/complete", secret=secret, result={"status": 201})
    server.kill()
    server.start()

    assert claim(api) == {"state": "completed", "result": {"status": 201}}
    assert try_claim(api, fingerprint="g").status == 422
    assert api.try_post(f"{CLAIM}/complete", secret=secret, result="other").status == 422
    assert api.try_post(f"{CLAIM}/abandon", secret=secret).status == 409


def test_a_result_comes_back_exactly_as_it_was_written(api):
    results = ['{"sum": 19.990, "id":123456789012345678901234}', '"},\\""', "1e2", "null", "[ ]"]
    for number, result in enumerate(results):
        path = f"/v1/claims/{number}"
        api.post(f"{path}/claim", fingerprint="f", secret="s")
        members = ['"secret" : "s"', f'\n"r\\u0065sult"\t:  {result} '][:: 1 if number % 2 else -1]
        api.call("POST", f"{path}/complete", f" {{{','.join(members)}}}\n".encode()).demand()

        repeat = api.try_post(f"{path}/claim", fingerprint="f")
        assert repeat.body.decode() == f'{{"state":"completed","result":{result}}}\n'


def test_of_many_that_claim_at_once_one_runs(server):
    assert at_once(server, f"{CLAIM}/claim", {"fingerprint": "f"}) == [200] + [409] * 19


def test_the_claim_of_a_dead_worker_expires_and_it_cannot_complete_late(api):
    dead = claim(api, ttl_ms=50)

    wait_until(lambda: try_claim(api, secret="heir").status == 200, "the claim to expire")

    for action in ("renew", "complete", "abandon"):
        assert api.try_post(f"{CLAIM}/{action}", secret=dead["secret"]).status == 409
    assert claim(api, secret="heir")["token"] > dead["token"]
    api.post(f"{CLAIM}/renew", secret="heir", ttl_ms=HOUR_MS)
    api.post(f"{CLAIM}/complete", secret="heir")


def test_abandoning_frees_the_key_and_scopes_keep_keys_apart(api):
    api.post(f"{CLAIM}/abandon", secret=claim(api)["secret"])

    assert claim(api, fingerprint="g")["state"] == "claimed"
    assert claim(api, scope="another customer")["state"] == "claimed"


def test_bad_claims_name_the_field(api):
    secret = claim(api)["secret"]

    assert api.try_post(f"{CLAIM}/claim").json["field"] == "fingerprint"
    assert try_claim(api, ttl_ms=0).json["field"] == "ttl_ms"
    assert api.try_post(f"/v1/claims/{'k' * 256}/claim", fingerprint="f").json["field"] == "key"
    large = api.try_post(f"{CLAIM}/complete", secret=secret, result="r" * 65_536)
    assert large.json["field"] == "result"


def test_a_token_is_spent_once_even_across_kills(server, api):
    spend = f"/v1/tokens/{api.post('/v1/tokens')['token']}/spend"
    server.kill()
    server.start()

    assert at_once(server, spend, {}) == [200] + [409] * 19
    server.kill()
    server.start()
    assert api.try_post(spend).status == 409


def test_spending_is_safe_to_retry_with_a_request_id(api):
    spend = f"/v1/tokens/{api.post('/v1/tokens')['token']}/spend"

    assert [api.try_post(spend, request_id=each).status for each in "aab"] == [200, 200, 409]


def test_a_token_that_is_made_up_expired_or_of_another_scope_is_not_found(api):
    spend = f"/v1/tokens/{api.post('/v1/tokens', ttl_ms=50)['token']}/spend"
    scoped = f"/v1/tokens/{api.post('/v1/tokens', scope='ann')['token']}/spend"

    assert api.try_post("/v1/tokens/made-up/spend").status == 404
    assert [api.try_post(scoped, scope=each).status for each in ("bob", "ann")] == [404, 200]
    wait_until(lambda: api.try_post(spend).status == 404, "the token to expire")
