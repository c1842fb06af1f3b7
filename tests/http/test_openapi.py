from tests.http.conformance import check_conformance


def test_the_document_describes_every_reply_and_error(http, service, tmp_path):
    # The first queries may have to compile the kernels, which schemathesis would not wait for.
    http.post("/v1/pairs", json={"first": ["w1"], "second": ["w2"], "k": 1}).raise_for_status()
    check_conformance(*service, tmp_path)
