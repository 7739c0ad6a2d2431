"""Throughput and latency of `joint serve`, for clients that each send a news item as soon as they are answered."""

import argparse
import json
import statistics
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

from joint.apps.server import LIMITS
from joint.formats.corpora.sources import read_gold
from joint.text.segmentation import find_words
from scripts.running import run

NEWS = "$JOINT_DATA/wikipedia-links/news-test.jsonl.gz"
CLIENTS = 16


_this_client = threading.local()


def ask(address: str, text: str) -> float:
    """Return the seconds that it took. Each client keeps its connection, as real ones do."""
    if not hasattr(_this_client, "connection"):
        _this_client.connection = HTTPConnection(urlsplit(address).netloc)
    start = time.perf_counter()
    _this_client.connection.request("POST", "/link", json.dumps({"text": text}), {"Content-Type": "application/json"})
    with _this_client.connection.getresponse() as response:
        answer = response.read()
    if response.status != 200:
        sys.exit(f"the server answered {response.status}: {answer.decode()}")
    return time.perf_counter() - start


def measure(address: str, texts: list[str], clients: int) -> str:
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        waits = list(pool.map(lambda text: ask(address, text), texts))
    seconds, words = time.perf_counter() - start, sum(len(find_words(text)) for text in texts)
    median, p95 = (round(1000 * statistics.quantiles(waits, n=20)[at]) for at in (9, 18))
    throughput = f"{len(texts) / seconds:.0f} requests and {words / seconds:,.0f} words a second"
    return f"{throughput}; median {median} ms, p95 {p95} ms"


def measure_beside_a_book(address: str, texts: list[str]) -> str:
    book, is_over = "\n\n".join(d.text for d in read_gold(["gum:train"]))[: LIMITS["characters"]], threading.Event()

    def keep_asking() -> None:
        while not is_over.is_set():
            ask(address, book)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(keep_asking)
        try:
            return measure(address, texts, CLIENTS)
        finally:
            is_over.set()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to `joint serve`.")
    texts = [document.text for document in read_gold([NEWS])]
    command = [sys.executable, "-m", "joint", "serve", "--port", "0", *parser.parse_known_args()[1]]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next((line.split()[-1] for line in server.stderr or () if "http://" in line), None)
            if address is None:
                sys.exit("`joint serve` did not start with those arguments")
            ask(address, "This wakes the libraries up in Paris.")
            print("1 client:", measure(address, texts[:300], 1))
            print(f"{CLIENTS} clients:", measure(address, texts, CLIENTS))
            print(f"{CLIENTS} clients, and one that sends books:", measure_beside_a_book(address, texts))
        finally:
            server.terminate()


if __name__ == "__main__":
    run(main)
