"""Proposes work on the resource named by its argument, waits for consent, and does it under a lease.

Needs COMMONS_URL and COMMONS_TOKEN, and only the standard library.
"""

import json
import os
import sys
import urllib.error
import urllib.request
import uuid
from typing import TypedDict


class Reply(TypedDict, total=False):
    id: int
    state: str
    summary: str


def call(method: str, path: str, **body: str | int | list[str]) -> Reply:
    request = urllib.request.Request(
        os.environ["COMMONS_URL"] + path,
        method=method,
        data=json.dumps(body).encode() if body else None,
        headers={
            "Authorization": "Bearer " + os.environ["COMMONS_TOKEN"],
            "Idempotency-Key": str(uuid.uuid4()),  # a retry would send the same one
        },
    )
    try:
        with urllib.request.urlopen(request, timeout=60) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as refusal:
        problem = json.load(refusal)
        sys.exit(f"{problem['detail']}. {problem['hint']}")


def main(resource: str) -> None:
    proposal = call("POST", "/v1/proposals", resources=[resource], title="Add an index", plan="Build it concurrently.")
    while proposal["state"] in ("open", "held"):
        print(proposal["summary"], flush=True)
        proposal = call("GET", f"/v1/proposals/{proposal['id']}?wait=50s")

    lease = call("POST", "/v1/leases", proposal=proposal["id"], wait="50s")
    for step in ("create", "analyze"):
        call("GET", f"/v1/gate/{resource}")  # ends the program after a hold or a veto
        print("step:", step)
        call("POST", f"/v1/leases/{lease['id']}/renew")
    call("POST", f"/v1/leases/{lease['id']}/release", outcome="done")


if __name__ == "__main__":
    main(sys.argv[1])
