"""The Dockerfile's steps, as its own users."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.install import image

STRANGER = "10002"


@pytest.fixture(scope="module")
def stages(clone, tmp_path_factory):
    if not Path("/etc/debian_version").exists() or subprocess.call(["unshare", "--mount", "true"]):
        pytest.skip("needs Debian, and root's right to mount")
    umask = os.umask(0o022)
    try:
        return image.build(clone, tmp_path_factory.mktemp("image"))
    finally:
        os.umask(umask)


def test_the_images_user_fills_its_volumes_without_compiling(stages):
    stage = stages["headcount"]
    assert stage.run("id -u; find /opt/headcount ! -type l -writable").split() == ["10001"]
    stage.run("mkdir -p data/text; echo 'Otters swim. Otters dive.' >data/text/otters")
    places = "DATA=data STATE=/state SECRETS=/secrets INDEX_NAME=main BUILD_OPTIONS="
    said = stage.run(f"{places} headcount-stack index")
    said += stage.run("headcount query 'Otters *' --counts /state/indexes/main")
    assert said.endswith("Otters *\t2\n")
    assert "Compiling" not in said


def test_a_read_only_install_runs_with_no_writable_home(stages):
    stage = stages["headcount"]
    assert stage.run("find ~ . /opt/headcount -maxdepth 0 -writable", STRANGER) == ""
    assert "Try next" in stage.run("headcount demo", STRANGER)
    again = stage.run("headcount query 'protect * from'", STRANGER)
    assert "protect * from" in again and "first run only" not in again


def test_the_pages_have_their_client(stages, clone):
    installed = "/opt/headcount/lib/*/site-packages/headcount_common/serving/shared/client"
    source = (clone / "clients" / "javascript" / "headcount.js").read_text("utf-8")
    assert stages["headcount"].run(f"cat {installed}/headcount.js") == source


def test_nginxs_user_can_read_its_configuration(stages):
    stage = stages["proxy"]
    assert stage.run("id -u") == "101\n"
    assert "upstream count_replicas" in stage.run("cat /etc/headcount/nginx.conf")
