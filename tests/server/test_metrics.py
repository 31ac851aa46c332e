from prometheus_client.parser import text_string_to_metric_families


def values(client, name):
    return {
        tuple(sample.labels.values()): sample.value
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for sample in family.samples
        if sample.name == name
    }


def test_requests_are_counted_by_route_and_status(start):
    client = start(max_bytes=100)
    for text in ("Fog came.", "It rained.", "", "Fog. " * 30):
        client.post("/v1/summarize", json={"text": text})
    client.get("/one")
    client.get("/another")
    assert values(client, "nutgraf_requests_total") == {
        ("/v1/summarize", "200"): 2,
        ("/v1/summarize", "422"): 1,
        ("/v1/summarize", "413"): 1,
        ("other", "404"): 2,
    }
    assert values(client, "nutgraf_request_seconds_count")["/v1/summarize",] == 4


def test_a_crash_is_counted_tells_nothing_and_frees_its_place(start):
    client = start(n_places=1)
    response = client.post("/v1/summarize", json={"text": "Crash."})
    assert response.status_code == 500
    assert "private" not in response.json()["error"]
    assert values(client, "nutgraf_requests_total") == {("/v1/summarize", "500"): 1}
    assert client.post("/v1/summarize", json={"text": "Fog came."}).status_code == 200
