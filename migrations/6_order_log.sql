-- Every order event, written with its change and kept as long as its order.
CREATE TABLE order_events (
    fleet        {id} NOT NULL,
    id           BIGINT NOT NULL, -- rises in the order of commits, and is never below its time in microseconds
    previous_id  BIGINT NOT NULL, -- of the fleet's event before it
    order_id     {id} NOT NULL,
    type         TEXT NOT NULL,
    at_ms        BIGINT NOT NULL,
    rider_id     {id},            -- who holds the order, or has just lost it
    pass_reason  TEXT,            -- why, if it has lost it
    lat          DOUBLE PRECISION, -- where that rider was
    lon          DOUBLE PRECISION,
    actor_role   TEXT NOT NULL,
    actor_name   TEXT,
    given_reason TEXT,
    data         TEXT NOT NULL,   -- the rest of the event, as JSON; it names no rider
    PRIMARY KEY (fleet, id)
);
CREATE INDEX order_events_by_order ON order_events (fleet, order_id, id);
CREATE INDEX order_events_by_rider ON order_events (fleet, rider_id, id) WHERE rider_id IS NOT NULL;

ALTER TABLE fleets ADD COLUMN log_head BIGINT NOT NULL DEFAULT 0;        -- the id of its newest event
ALTER TABLE fleets ADD COLUMN log_head_before BIGINT NOT NULL DEFAULT 0; -- the same, before the last append
ALTER TABLE fleets ADD COLUMN log_expired BIGINT NOT NULL DEFAULT 0;     -- the highest id that retention has deleted

-- A deleted fleet keeps its row, so that instances hear of it: `deleting` until all else of it is gone, then `deleted`.
ALTER TABLE fleets ADD COLUMN removal TEXT;
