"""A shop's back end. Usage: backend.py token RIDER_ID | backend.py order|checkout ORDER_ID"""

import os
import sys
from typing import TypeVar

from httpx_sse import connect_sse

from nearhand_client import AuthenticatedClient
from nearhand_client.api.dispatch import put_dispatch, quote_order
from nearhand_client.api.riders import get_rider, issue_token
from nearhand_client.models import OrderEvent, OrderEventType, OrderRequest, Position, Problem

FLEET = "default"
ORDER = OrderRequest(pickup=Position(lat=37.567, lon=126.979), dropoff=Position(lat=37.57, lon=126.985))
# The other ways in which an order closes.
NOT_DELIVERED = (OrderEventType.DISPATCH_FAILED, OrderEventType.DISPATCH_CANCELLED, OrderEventType.DISPATCH_EXPIRED)

Answer = TypeVar("Answer")


def succeeded(answer: Answer | Problem | None) -> Answer:
    """Returns a call's answer, or stops the program if it was refused."""
    if isinstance(answer, Problem):
        sys.exit(f"{answer.code}: {answer.detail}")
    if answer is None:
        sys.exit("the answer is not one that Nearhand gives")
    return answer


def promise(client: AuthenticatedClient) -> OrderRequest:
    """Asks for a quote, and returns the order with the time that its customer is promised."""
    quote = succeeded(quote_order.sync(FLEET, client=client, body=ORDER))
    if not quote.deliverable:
        sys.exit(f"we cannot deliver: {quote.reason}")
    print(f"promised by {quote.dropoff_by}")
    return OrderRequest(pickup=ORDER.pickup, dropoff=ORDER.dropoff, deliver_by=quote.dropoff_by)


def deliver(client: AuthenticatedClient, order_id: str, order: OrderRequest) -> str:
    """Places an order, prints its events until it is delivered, and returns its rider's id."""
    # The stream is opened first, so that none of the order's events is missed.
    with connect_sse(client.get_httpx_client(), "GET", f"/v1/fleets/{FLEET}/events?types=dispatch") as stream:
        stream.response.raise_for_status()
        dispatch = succeeded(put_dispatch.sync(FLEET, order_id, client=client, body=order))
        if dispatch.closed_at:
            sys.exit(f"order {order_id} is {dispatch.state} already")

        for frame in stream.iter_sse():
            data = frame.json()
            if data.get("order_id") != order_id:
                continue
            event = OrderEvent.from_dict(data)
            print(event.type_, event.rider_id or "")
            if event.type_ is OrderEventType.DISPATCH_COMPLETED and event.rider_id:
                return event.rider_id
            if event.type_ in NOT_DELIVERED:
                sys.exit("the order was not delivered")
    sys.exit("the stream has ended")


def main() -> None:
    with AuthenticatedClient(os.environ["NEARHAND_URL"], os.environ["NEARHAND_TOKEN"]) as client:
        match sys.argv[1:]:
            case ["token", rider_id]:
                print(succeeded(issue_token.sync(FLEET, rider_id, client=client)).token)
            case ["order", order_id]:
                rider = succeeded(get_rider.sync(FLEET, deliver(client, order_id, ORDER), client=client))
                print(f"{rider.id} is at {rider.lat}, {rider.lon}")
            case ["checkout", order_id]:
                deliver(client, order_id, promise(client))
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
