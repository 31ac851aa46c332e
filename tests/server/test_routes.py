import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import ValidationError

import nutgraf
from nutgraf.server import schemas

TEXT = "The ferry left at noon. Fog closed the harbour. Nobody was hurt."
JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sentences": 2},
        {"words": 60},
        {"ratio": 0.3},
        {"sentences": 3, "query": "What does it cost?"},
        {"sentences": 4, "select": "trigram", "order": "score", "language": "en"},
    ],
    ids=str,
)
def test_every_route_gives_the_librarys_summary(bundled_client, article, options):
    texts = [article, TEXT, article.split("\n\n")]
    expected = [nutgraf.summarize(text, **options).to_dict() for text in texts]

    def post(text):
        return bundled_client.post("/v1/summarize", json={"text": text, **options}).json()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(post, texts * 2)) == expected * 2
    batch = bundled_client.post("/v1/summarize/batch", json={"texts": texts, **options})
    assert batch.json() == {"results": expected}
    files = {"file": ("article.txt", article.encode())}
    upload = bundled_client.post("/v1/summarize/file", files=files, data=options).json()
    assert upload["sentences"] == expected[0]["sentences"]


def test_the_document_comes_with_offsets_in_code_points(client):
    text = "🚢 The ferry left at noon. Fog closed the harbour."
    body = {"text": text, "sentences": 1, "include_document": True}
    assert client.post("/v1/summarize", json=body).json()["document"] == {
        "text": text,
        "spans": [[0, 25], [26, 49]],
        "scores": [1, 0.5],
        "headings": [],
    }


def test_a_bad_text_in_a_batch_fails_alone(client):
    body = {"texts": [TEXT, " ", "It rained."], "sentences": 1}
    first, second, third = client.post("/v1/summarize/batch", json=body).json()["results"]
    assert first["summary"] == "The ferry left at noon."
    assert second == {"error": "there is no text to summarize"}
    assert third["summary"] == "It rained."


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("", {}, "text: Field required"),
        ("", [TEXT], "body: "),
        ("", {"text": ""}, "no text"),
        ("", {"text": 7}, "text: Input should be a valid string"),
        ("", {"text": [TEXT, None]}, "text[1]: "),
        ("", {"text": TEXT, "sentence": 2}, "sentence: Extra inputs"),
        ("", {"text": TEXT, "sentences": 0}, "1 or more"),
        ("", {"text": TEXT, "sentences": True}, "sentences: "),
        ("", {"text": TEXT, "sentences": 1, "words": 9}, "one length only"),
        ("", {"text": TEXT, "ratio": float("nan")}, "ratio must be"),
        ("", {"text": TEXT, "select": "best"}, "select: "),
        ("", {"text": TEXT, "query": "fog " * 300}, "query: "),
        ("", {"text": TEXT, "\ud83d": 1}, "unicode"),
        ("?sentences=1", {"text": TEXT}, "sentences goes in the body"),
        ("/batch", {"texts": TEXT}, "texts: "),
        ("/batch", {"texts": [TEXT, {"text": TEXT}]}, "texts[1]: "),
        ("/batch", {"texts": ["Fog."] * 1001}, "at most 1000"),
        ("/batch", {"texts": [TEXT], "words": -1}, "1 or more"),
        ("/file", {"file": "notes.txt"}, "file: Field required"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_mistake_is_one_line_that_names_it(client, path, body, cause):
    response = client.post(f"/v1/summarize{path}", content=json.dumps(body), headers=JSON)
    assert response.status_code == 422
    assert cause in response.json()["error"]


@pytest.mark.parametrize(
    ("path", "content", "media_type", "status", "cause"),
    [
        ("", b'{"text": "Fog', "application/json", 400, "not JSON"),
        ("", b'{"text": "caf\xe9"}', "application/json", 400, "not UTF-8"),
        ("", b"[" * 100_000, "application/json", 400, "parsing"),
        ("", b"", "application/json", 422, "body: Field required"),
        ("", b'{"text": "Fog."}', "application/x-www-form-urlencoded", 415, "Content-Type"),
        ("/file", b"Fog.", "multipart/form-data", 400, "boundary"),
        ("/file", b"Fog.", "multipart/form-data; boundary=x", 400, "multipart"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_malformed_body_is_refused(client, path, content, media_type, status, cause):
    headers = {"Content-Type": media_type}
    response = client.post(f"/v1/summarize{path}", content=content, headers=headers)
    assert response.status_code == status
    assert cause in response.json()["error"]


@pytest.mark.parametrize(
    ("schema", "body"),
    [
        (schemas.TextRequest, {"text": [1] * 500}),
        (schemas.TextRequest, {f"row {number}": TEXT for number in range(500)}),
        (schemas.BatchRequest, {"texts": [[1] * 500] * 500}),
    ],
)
def test_a_body_full_of_faults_is_not_searched_for_them_all(schema, body):
    with pytest.raises(ValidationError) as refusal:
        schema.model_validate(body)
    assert refusal.value.error_count() <= 2


def test_half_an_emoji_does_not_lose_the_text(client):
    body = json.dumps({"text": "The ferry left \ud83d at noon. Fog came.", "sentences": 1})
    response = client.post("/v1/summarize", content=body, headers=JSON)
    assert response.json()["summary"].endswith("at noon.")


def test_a_form_checks_its_fields_and_skips_empty_ones(client):
    def upload(**fields):
        return client.post("/v1/summarize/file", files={"file": TEXT.encode()}, data=fields).json()

    assert upload(sentences="1", words="")["summary"] == "The ferry left at noon."
    assert upload(sentences="many")["error"].startswith("sentences: ")
    assert upload(sentence="1")["error"].startswith("sentence: ")


def test_a_second_file_is_refused_not_dropped(client):
    files = [("file", ("a.txt", b"Fog came.")), ("file", ("b.txt", b"It rained."))]
    response = client.post("/v1/summarize/file", files=files)
    assert response.json() == {"error": "send one file at a time"}


def test_paths_and_addresses_are_only_text(client, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("The key is under the mat.")
    for text in (str(secret), str(client.base_url.join("/static/example.txt"))):
        assert client.post("/v1/summarize", json={"text": text}).json()["summary"] == text
    upload = client.post("/v1/summarize/file", files={"file": (str(secret), b"Fog came.")})
    assert upload.json()["summary"] == "Fog came."


def test_concurrent_pdf_uploads_each_get_their_own_text(client, pdf_of):
    def lines(number):
        return [f"Ferry {number} called at the {port} pier." for port in ("north", "east", "old")]

    def upload(number):
        files = {"file": ("log.pdf", pdf_of(lines(number)))}
        return client.post("/v1/summarize/file", files=files).json()["summary"].splitlines()

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(upload, range(48))) == [lines(number) for number in range(48)]


def test_a_damaged_file_is_named(client, pdf_of):
    response = client.post("/v1/summarize/file", files={"file": ("log.pdf", pdf_of(["Fog"])[:40])})
    assert response.status_code == 422
    assert response.json()["error"].startswith("log.pdf: ")


def test_openapi_describes_the_real_answer(client, pdf_of):
    described = client.get("/openapi.json").json()
    assert set(described["paths"]) == {
        "/v1/summarize",
        "/v1/summarize/batch",
        "/v1/summarize/file",
        "/health",
        "/metrics",
    }
    form = {"files": {"file": ("log.pdf", pdf_of([TEXT]))}, "data": {"include_document": "true"}}
    answer = client.post("/v1/summarize/file", **form).json()
    assert schemas.SummaryAnswer(**answer).model_dump(mode="json") == answer


@pytest.mark.parametrize("path", ["/docs", "/redoc", "/static/%2e%2e/app.py"])
def test_nothing_else_is_served(client, path):
    response = client.get(path)
    assert (response.status_code, response.json()) == (404, {"error": "Not Found"})
