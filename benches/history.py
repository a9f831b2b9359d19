#!/usr/bin/env python3
"""Times search and the report among a month of closed orders, which it writes with bulk SQL.

    benches/history.py target/release/nearhand [--orders 1000000] [--postgres URL]

It needs `sqlite3`, or `psql` and the URL of an empty database. The service runs on loopback, in a temporary folder.
"""

import argparse
import contextlib
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
from datetime import datetime, timedelta, timezone
from pathlib import Path

RIDERS, RESTAURANTS, DAYS, TRIES = 1500, 500, 29, 7
DAY_MS = 86_400_000
NAMES = "ada bea carl dina emil farah gus hana ivo jun kim lena milo nora omar pia".split()
STREETS = "mill church station park bridge garden market harbour castle orchard willow".split()

parser = argparse.ArgumentParser()
parser.add_argument("binary", type=os.path.abspath)
parser.add_argument("--orders", type=int, default=1_000_000)
parser.add_argument("--postgres", metavar="URL")
options = parser.parse_args()
scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)
environment = os.environ | {
    "NEARHAND_SECRET": "a secret that only this benchmark uses",
    "NEARHAND_LISTEN": "127.0.0.1:0",
    "NEARHAND_DATABASE": options.postgres or f"sqlite://{folder}/history.db",
}


def run(*command, stdin=None):
    done = subprocess.run(command, input=stdin, cwd=folder, env=environment, text=True, stdout=subprocess.PIPE, check=True)
    return done.stdout.strip()


def sql(statements):
    if options.postgres:
        return run("psql", "-qtA", "-v", "ON_ERROR_STOP=1", options.postgres, stdin=statements)
    return run("sqlite3", "-bail", "-cmd", ".timeout 9000", "history.db", stdin="PRAGMA cache_size = -500000;" + statements)


@contextlib.contextmanager
def service():
    """Gives a function that calls the default fleet's routes."""
    log = folder / "log"
    with log.open("w") as output:
        process = subprocess.Popen([options.binary, "serve"], cwd=folder, env=environment, stdout=output, stderr=output)
    try:
        while not (listening := re.search(r"(http://127.0.0.1:\d+)\D", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.1)
        token = run(options.binary, "token", "--role", "admin")
        headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def call(method, path, body=None):
            url, data = f"{listening[1]}/v1/fleets/default/{path}", None if body is None else json.dumps(body).encode()
            return opener.open(urllib.request.Request(url, data, headers, method=method)).read()

        yield call
    finally:
        process.terminate()
        process.wait()


def one_of(words, number):
    return f"CASE {number} % {len(words)} " + " ".join(f"WHEN {at} THEN '{word}'" for at, word in enumerate(words)) + " END"


def phone_of(number):
    return str(9_000_000_000 + number * 2_654_435_761 % 999_999_937)


def write_history(first_ms):
    """Copies the order `model`, and writes the rows that following the log would have."""
    if options.postgres:
        as_time = """to_char(to_timestamp(ms / 1000.0) AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')"""
    else:
        as_time = "strftime('%Y-%m-%dT%H:%M:%fZ', ms / 1000.0, 'unixepoch')"
    model = json.loads(sql("SELECT body FROM dispatches"))
    details = json.dumps({"name": "<name>", "phone": "<phone>", "address": "<address>"})
    model |= {field: f"<{field}>" for field in ["order_id", "state", "rider_id", "restaurant_id", "created_at"]}
    body = "'" + re.sub(r"<(\w+)>", r"' || \1 || '", json.dumps(model | {"details": details})) + "'"
    sql(f"""BEGIN;
        CREATE TEMPORARY TABLE past AS
        WITH RECURSIVE numbers (n) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < {options.orders}),
        drawn AS (SELECT n, {first_ms} + n * {DAYS * DAY_MS // options.orders} AS ms,
            CAST(9000000000 + n * 2654435761 % 999999937 AS TEXT) AS digits FROM numbers)
        SELECT n, ms, digits, {as_time} AS created_at, 'web-' || (1000000 + n) AS order_id,
            CASE WHEN n % 997 = 0 THEN 'failed' WHEN n % 31 = 0 THEN 'cancelled' ELSE 'completed' END AS state,
            'rider' || (n % {RIDERS}) AS rider_id, 'kitchen' || (n / 7 % {RESTAURANTS}) AS restaurant_id,
            {one_of(NAMES, "n")} || ' ' || {one_of(STREETS, "n / 16")} || 'son' AS name,
            substr(digits, 1, 3) || '-' || substr(digits, 4, 3) || '-' || substr(digits, 7) AS phone,
            (n % 211) || ' ' || {one_of(STREETS, "n / 3")} || ' street, flat ' || (n % 37) AS address
        FROM drawn;
        INSERT INTO dispatches (fleet, order_id, state, rider_id, restaurant_id, created_ms, closed_ms, body)
        SELECT 'default', order_id, state, rider_id, restaurant_id, ms, ms, {body} FROM past;
        INSERT INTO order_texts (fleet, created_ms, order_id, version, segment, outcome, restaurant_id, haystack)
        SELECT 'default', ms, order_id, 1, 0, state, restaurant_id, order_id || '\n' || address || '\n' || name || '\n'
            || phone || '\n' || digits || '\n' FROM past;
        INSERT INTO stints (fleet, id, order_id, rider_id, from_ms, until_ms, outcome, credited_m, credited_ms, on_time)
        SELECT 'default', n, order_id, rider_id, ms - 900000, ms, state, 2500, 900000, n % 2 FROM past;
        INSERT INTO outcomes (fleet, id, closed_ms, restaurant_id, state, on_time, delivery_m, delivery_s, wait_s)
        SELECT 'default', n, ms, restaurant_id, state, n % 2, 2000, 900 + n % 2000, n % 600 FROM past;
        INSERT INTO report_days (fleet, day_ms, edition) SELECT DISTINCT 'default', ms - ms % {DAY_MS}, 0 FROM past
        WHERE true ON CONFLICT DO NOTHING;
        COMMIT;
        {"ANALYZE" if options.postgres else ""}""")


def wait_for_jobs():
    started = time.time()
    unindexed = "SELECT 1 FROM order_texts WHERE fleet = 'default' AND segment = 0 LIMIT 1 OFFSET 8191"
    while sql(unindexed) or int(sql("SELECT COUNT(*) FROM report_days WHERE riders IS NULL")) > 2:
        time.sleep(1)
    print(f"indexed and added up in {time.time() - started:.0f} s", flush=True)


def measure(call, name, route, **query):
    times_ms = []
    for _ in range(TRIES):
        started = time.perf_counter()
        answer = call("GET", f"{route}?{urllib.parse.urlencode(query)}")
        times_ms.append(1000 * (time.perf_counter() - started))
    rows = next(value for value in json.loads(answer).values() if isinstance(value, list))
    print(f"{name:<44}{statistics.median(times_ms):>7.1f} ms, best {min(times_ms):>6.1f} {len(rows):>6} rows", flush=True)
    return rows


def measure_all(call, since):
    def find(name, q, **filters):
        return [row["order_id"] for row in measure(call, name, "dispatches", q=q, order="newest", **filters)]

    number, day = options.orders // 3, since + timedelta(days=10)
    phone, order = phone_of(number), f"web-{1_000_000 + number}"
    assert find("a phone number", f"({phone[:3]}) {phone[3:6]} {phone[6:]}") == [order]
    assert find("an id", order.upper()) == [order]
    assert find("the last four digits", phone[-4:])
    assert find("an address", f"{number % 211} {STREETS[number // 3 % len(STREETS)]} Street, flat {number % 37}")
    assert not find("two letters that none has", "zq")
    assert find("a word that all have", "street")
    assert find("the same, on one day", "street", since=day.isoformat(), until=(day + timedelta(days=1)).isoformat())
    assert find("the same, of the few that failed", "street", state="failed")
    assert find("a name, of one restaurant", "nora", restaurant_id="kitchen7")
    assert not find("what none of one rider's has", "zq", rider_id="rider7")
    for by in ["rider", "restaurant", "hour"]:
        rows = measure(call, f"the month by {by}", "report", by=by, since=since.isoformat(), tz="Asia/Kolkata")
        assert sum(row["failed"] for row in rows) == options.orders // 997
    measure(call, "one day by hour", "report", by="hour", day=day.date(), tz="Asia/Kolkata")


def main():
    with service() as call:
        call("PUT", "dispatches/model", {"pickup": {"lat": 1, "lon": 1}, "dropoff": {"lat": 1.01, "lon": 1}})
        call("POST", "dispatches/model/cancel", {})
    since = datetime.now(timezone.utc) - timedelta(days=DAYS, minutes=1)
    write_history(int(since.timestamp() * 1000))
    with service() as call:
        wait_for_jobs()
        measure_all(call, since)


main()
