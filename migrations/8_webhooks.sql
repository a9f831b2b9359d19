-- What has been sent to each webhook destination. These tables refer to the order log, and copy nothing from it.

-- Each `--webhook` that has been seen, so that one that is new can start from the present.
CREATE TABLE webhook_destinations (
    id    TEXT NOT NULL, -- a hash of the URL without its credentials and query
    scope TEXT NOT NULL, -- a fleet's id, or '' for all fleets
    PRIMARY KEY (id, scope)
);

CREATE TABLE webhook_cursors (
    fleet         {id} NOT NULL,
    destination   TEXT NOT NULL,
    log_id        BIGINT NOT NULL DEFAULT 0, -- order events up to this one are delivered, or left to `webhook_retries`
    stream_id     TEXT,                      -- rider and zone events up to this one are delivered
    lease_token   BIGINT NOT NULL DEFAULT 0, -- changes with each save
    free_at_ms    BIGINT NOT NULL DEFAULT 0, -- when the sender's lease, or a pause, ends
    unavailable   BIGINT NOT NULL DEFAULT 0, -- events in a row whose first attempt found the receiver unavailable
    last_error    TEXT,
    last_error_ms BIGINT,
    PRIMARY KEY (fleet, destination)
);

-- The first undelivered event of each order that the cursor has passed. The order's later events wait behind it.
CREATE TABLE webhook_retries (
    fleet       {id} NOT NULL,
    destination TEXT NOT NULL,
    event_id    BIGINT NOT NULL, -- in `order_events`, unless its order has been deleted since
    failures    BIGINT NOT NULL,
    due_ms      BIGINT NOT NULL,
    early_ms    BIGINT,          -- becomes `due_ms` once the receiver accepts any event
    PRIMARY KEY (fleet, destination, event_id)
);
CREATE INDEX webhook_retries_by_due ON webhook_retries (fleet, destination, due_ms);
CREATE INDEX webhook_retries_early ON webhook_retries (fleet, destination, early_ms) WHERE early_ms IS NOT NULL;
