"""The Dockerfile's images, and the Compose stack's commands in them."""

import json
import platform
import re
import shutil
import subprocess

import pytest

from tests.install.containers import Containers
from tests.install.images import Images, run, unmet_needs
from tests.install.kernels import called_from_python
from tests.support.servers import HEADCOUNT
from tests.support.stack import ROOT

KERNELS = "home/headcount/kernels/headcount/kernels"
# Python calls it only to train a network, and the image has no PyTorch.
LEFT_OUT = {"headcount_parser.decoding.spans.span_number"}
MAIN = "/state/indexes/main"
JANUARY = "".join(
    f"The {who} is raising {what} from investors. Nobody had expected it to want {what}.\n\n"
    for who in ("bank", "city", "school", "team")
    for what in ("money", "funds")
)
# Other files, options and sizes than those of deploy/compile-kernels.
NEXT_STEPS = f"""
cd "$(mktemp -d)"
headcount build /data/february --out lowered --lowercase --order 3 --workers 2 --memory 1G
headcount build /data/train.conllu --out arcs --arcs
headcount build /data/train.conllu --out layered --annotate --keep-text
headcount import {MAIN} lowered --out merged --lowercase --order 3 --drop-text
headcount export merged --out merged.parquet
headcount export merged --arpa --out merged.arpa.gz
headcount import merged.parquet --out second
headcount indexes install second --library /state/indexes
headcount verify /state/indexes
headcount score /data/february --counts {MAIN} --by sentence
headcount score --choose --text 'They are raising money|funds from *' --counts {MAIN}
headcount query 'rais* * from' --top 3 --documents --counts {MAIN}
headcount collocates money --counts {MAIN}
headcount sketch raise --counts {MAIN}
headcount examples 'raising * from' --sort left --counts {MAIN}
headcount overlap /data/february --counts {MAIN}
headcount keywords main second --counts /state/indexes
"""


@pytest.fixture(scope="module")
def images(clone, tmp_path_factory):
    if unmet := unmet_needs():
        pytest.skip(f"needs {unmet}")
    images = Images(tmp_path_factory.mktemp("images"))
    try:
        images.build(clone, ["proxy", "headcount"])
        yield images
    finally:
        shutil.rmtree(images.folder)  # Gigabytes, which pytest would keep.


def stored_kernels(images):
    return {path.name for path in (images.roots["headcount"] / KERNELS).iterdir()}


@pytest.fixture
def lab(images, tmp_path):
    """The stack, not yet up. A test fails if anything in it compiles a kernel."""
    (tmp_path / "data").mkdir()
    (tmp_path / "data").chmod(0o755)
    variables = {"DATA": str(tmp_path / "data"), "TRAIN_OPTIONS": "--passes 1"}
    variables["BUILD_OPTIONS"] = "--keep-text --annotate"
    before = stored_kernels(images)
    with Containers(images, tmp_path / "engine", **variables) as containers:
        yield containers
    assert stored_kernels(images) - before == set()


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    run("chmod", "-R", "a+rX", path.parent)


def documented(words):
    """The manual's one `docker compose run` with these words."""
    manual = (ROOT / "docs" / "containers.md").read_text("utf-8")
    lines = re.findall(r"(?m)^(docker compose run .*?)(?: +#.*| &&.*)?$", manual)
    [line] = [line for line in lines if words in line]
    return line


def test_the_image_holds_every_kernel_that_python_calls(images):
    """If one is missing, have deploy/compile-kernels do the work that calls it."""
    stored = {name.rpartition("-")[0] for name in stored_kernels(images)}
    assert called_from_python() - stored == LEFT_OUT
    assert stored <= called_from_python()


def test_a_labs_first_months(lab, tmp_path):
    data = tmp_path / "data"
    write(data / "text" / "january.txt", JANUARY)
    write(data / "february" / "news.txt", "Otters are raising pups from birth.\n")
    lab.up()
    token = lab.run_as_documented(documented("headcount-stack token")).strip()
    ada = re.search(r"(?m)^\S{20,}$", lab.run_as_documented(documented("tokens add")))[0]

    def count():
        direct, beside_the_parser = (
            lab.ask(port, f"{prefix}/v1/counts?q=raising+*+from", ada)["counts"]
            for port, prefix in [(8470, ""), (8471, "/counts")]
        )
        assert direct == beside_the_parser
        return direct[0]

    def parse():
        body = {"text": "They raised money from banks.", "explain": True, "phrases": True}
        reply = lab.ask(8471, "/v1/parse", token, body)
        assert reply["sentences"][0]["tree"].startswith("(")
        return reply

    assert count() == 8
    assert [word["head"] for word in parse()["sentences"][0]["words"]][:3] == [2, 0, 2]
    assert lab.ask(8470, "/v1/indexes", "wrong")["error"]["code"] == "bad_token"

    lab.run_as_documented(documented("indexes add"))
    assert "february" in lab.run_as_documented(documented("indexes list"))
    assert lab.run("index") == "" and count() == 9
    write(data / "text" / "late.txt", "Owls are raising chicks from eggs.\n")
    assert documented("rebuild") in lab.run("index") and count() == 9
    lab.run_as_documented(documented("indexes rollback"))
    assert count() == 8
    lab.run("index")
    assert count() == 9
    lab.run_as_documented(documented("indexes add"))
    assert count() == 10
    lab.run_as_documented(documented("rebuild"))
    assert count() == 9

    trees = lab.run("index", "sh", "-c", "headcount parse --text /data/text/* 2>/dev/null")
    write(data / "train.conllu", trees)
    lab.run_as_documented(documented("--rm train"))
    lab.run("index", "sh", "-exc", NEXT_STEPS)
    assert count() == 9  # With a second index in the library.
    assert re.search(r"ada\s+main", run(HEADCOUNT, "tokens", "usage", input=lab.logs("counts")))

    lab.run_as_documented(documented("-cf"))
    lab.down()
    for volume in ("state", "secrets"):
        shutil.rmtree(lab.folder / volume)
    lab.run_as_documented(documented("-xf"))
    assert "Every checksum matches" in lab.run_as_documented(documented("verify"))
    (versions := lab.folder / "state" / "index.versions").unlink()  # As version 0.2 left it.
    assert lab.run("index") == lab.run("train") == ""
    assert versions.read_text().startswith("main@")
    lab.up()
    assert count() == 9
    assert parse()["index"] == lab.ask(8470, "/v1/counts?q=a", token)["index"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 machine")
@pytest.mark.parametrize("processor", ["Nehalem", "Haswell"])
def test_another_processor_counts_and_parses_without_compiling(lab, processor):
    volume = f"--volume={shutil.which('qemu-x86_64-static')}:/qemu:ro"
    script = """
        echo 'They raised money from banks.' | $0 parse --text --workers 1 --json
        $0 query 'protect * from' --top 3 --json
    """
    python = "/opt/headcount/bin/python /opt/headcount/bin/headcount"

    def answers(command):
        said = lab.run("index", "sh", "-ec", script, command, options=(volume,))
        return [json.loads(line) for line in said.splitlines() if line.startswith("{")]

    parsed, counted = answers(f"/qemu -cpu {processor} {python}")
    assert [parsed, counted] == answers(python)


def test_no_container_is_root_or_can_change_its_programs(lab):
    writable = "id -u; find /opt/headcount ! -type l -writable"
    assert lab.run("index", "sh", "-c", writable) == "10001\n"
    assert lab.run("proxy", "id", "-u") == "101\n"


def test_a_user_with_no_writable_home_uses_the_images_kernels(lab):
    stranger = ("--user=10002",)
    writable = "find ~ . /opt/headcount -maxdepth 0 -writable"
    assert lab.run("index", "sh", "-c", writable, options=stranger) == ""
    said = lab.run("index", "headcount", "demo", options=stranger)
    assert "Try next" in said and "Compiling" not in said


def test_the_pages_have_their_client(images, clone):
    pattern = "opt/headcount/lib/*/site-packages/headcount_common/serving/shared/client/*.js"
    [installed] = images.roots["headcount"].glob(pattern)
    assert installed.read_bytes() == (clone / "clients/javascript/headcount.js").read_bytes()


def test_this_machines_package_settings_stay_out_of_the_image(images):
    root = images.roots["headcount"]
    assert not [path for path in root.glob("etc/pip.*") if path.stat().st_size]
    settings = subprocess.check_output([*images.buildah, "inspect", "--type=image", "headcount"])
    names = {pair.partition("=")[0] for pair in json.loads(settings)["OCIv1"]["config"]["Env"]}
    assert names == {"LANG", "NUMBA_CACHE_DIR", "PATH"}
