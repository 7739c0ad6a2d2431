import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

import joint

PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.slow) for name in PROGRAMS])
def browser(request, downloads):
    if not (program := next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)):
        pytest.skip(f"needs {request.param} on PATH")
    # An unpatched Firefox is driven through WebDriver BiDi.
    channel = {"channel": "moz-firefox"} if request.param == "firefox" else {}
    with sync_playwright() as playwright:
        browser = getattr(playwright, request.param).launch(
            executable_path=program, downloads_path=downloads, **channel
        )
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """It must raise no error, and load nothing from outside."""
    page, errors, requests = browser.new_page(viewport={"width": 1400, "height": 800}), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert not errors and all(url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")) for url in requests)


@pytest.fixture
def download(page, downloads):
    """Press Download, and read the file. Firefox saves it without telling Playwright."""

    def download():
        before = set(downloads.iterdir())
        page.get_by_role("button", name="Download").click()
        for _ in range(300):
            page.wait_for_timeout(100)
            new = set(downloads.iterdir()) - before
            if len(new) == 1 and (path := new.pop()).suffix in ("", ".jsonl") and path.stat().st_size:
                return list(joint.read(path, format="jsonl"))
        pytest.fail("nothing was downloaded")

    return download


@pytest.fixture(scope="session")
def violations():
    """Of axe-core's checks."""
    axe = Axe()
    return lambda page: [(v["id"], v["nodes"][0]["html"]) for v in axe.run(page).response["violations"]]


@pytest.fixture(scope="session")
def running():
    """Start a command that listens; give its address and its process."""

    @contextmanager
    def run(*arguments, port=0):
        command = [sys.executable, "-m", "joint", *map(str, arguments), "--port", str(port)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                yield next(line.split()[-1] for line in process.stderr if "http://" in line), process
            finally:
                process.kill()

    return run
