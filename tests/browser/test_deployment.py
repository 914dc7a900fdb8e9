"""A visit that spans a restart or two servers, and a class behind Caddy with a password."""

import itertools
import os
import ssl
import subprocess
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from audio_helpers import concatenate_examples, encode_audio, load_example
from browser_helpers import assert_shows, upload_file, wait_for_render
from microphone_helpers import record_word
from server_helpers import find_free_port, run_server, wait_until

RECORDING = encode_audio(concatenate_examples("up", "zero", "left"))
CREDENTIALS = {"username": "anyone", "password": "open"}


def open_each_word(page, model):
    for index, word in enumerate(model.analyze(RECORDING).words):
        page.locator("#timeline button").nth(index).click()
        wait_for_render(page)
        assert_shows(page, model.analyze_segment(word.segment))
    expect(page.locator("#message")).to_be_empty()


def test_restart_and_a_second_server_change_nothing(open_page, microphone, server, model, tmp_path):
    with run_server(tmp_path) as first_server:
        page = open_page(url=first_server.url, browser=microphone.browser)
        upload_file(page, "three words.wav", RECORDING)
        microphone.set_speech()
        page.click("#live-open")
        expect(page.locator("#live-status")).to_contain_text("Listening.")
    expect(page.locator("#live-status")).to_contain_text("Not hearing: the server")

    with run_server(tmp_path, port=first_server.port):
        expect(page.locator("#live-status")).not_to_contain_text("Not hearing: the server")
        page.click("#live-toggle")
        open_each_word(page, model)
        page.go_back()
        expect(page.locator("#keyword")).to_have_text("zero")

        urls = itertools.cycle([server.url, first_server.url])

        def alternate_servers(route):
            url = route.request.url.replace(first_server.url, next(urls))
            route.fulfill(response=route.fetch(url=url))

        page.route("**/lens/views/*", alternate_servers)
        open_each_word(page, model)
        page.reload()
        expect(page.locator("#source")).to_contain_text("three words.wav")
        wait_for_render(page)
        page.close()


@pytest.fixture(scope="module")
def private_server(tmp_path_factory):
    variables = {"SPIKELENS_ROOT_PATH": "class/demo", "SPIKELENS_PASSWORD": "open"}
    with run_server(tmp_path_factory.mktemp("private"), **variables) as running_server:
        yield running_server


@contextmanager
def run_caddy(caddyfile, directory, upstream_port):
    """Run the shipped Caddyfile on the IP address 127.0.0.1, and yield its origin."""
    port = find_free_port()
    local_options = (
        "admin off\nskip_install_trust\nauto_https disable_redirects\n"
        f"default_bind 127.0.0.1\nhttps_port {port}\n"
    )
    (directory / "Caddyfile").write_text(caddyfile.replace("{\n", "{\n" + local_options, 1))
    variables = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(directory)) | {
        "SPIKELENS_DOMAIN": "127.0.0.1",
        "SPIKELENS_UPSTREAM": f"127.0.0.1:{upstream_port}",
    }
    origin = f"https://127.0.0.1:{port}"

    def is_ready():
        try:
            context = ssl.create_default_context(
                cafile=directory / "caddy/pki/authorities/local/root.crt"
            )
            return httpx.get(f"{origin}/health", verify=context).is_success
        except httpx.TransportError, OSError:
            return False

    with subprocess.Popen(["caddy", "run"], cwd=directory, env=os.environ | variables) as caddy:
        try:
            wait_until(is_ready)
            yield origin
        finally:
            caddy.kill()


def test_recording_over_https_under_a_root_path(
    open_page, microphone, private_server, tmp_path, pytestconfig
):
    caddyfile = (pytestconfig.rootpath / "app/docker/Caddyfile").read_text()
    with run_caddy(caddyfile, tmp_path, private_server.port) as origin:
        options = {"ignore_https_errors": True, "http_credentials": CREDENTIALS}
        page = open_page(url=f"{origin}/class/demo", browser=microphone.browser, **options)
        microphone.set_speech(load_example("right"))
        with page.expect_websocket() as websocket:
            record_word(page)
        assert websocket.value.url == origin.replace("https", "wss") + "/class/demo/lens/listen"
        expect(page.locator("#keyword")).to_have_text("right")
        page.close()


def test_link_with_credentials_opens_the_page(browser, private_server):
    with browser.new_page() as page:
        page.goto(private_server.url.replace("//", "//anyone:open@") + "/?example=up#top")
        expect(page.locator("#keyword")).to_have_text("up", timeout=90_000)
