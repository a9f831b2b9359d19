-- A rider's time with one order, from acceptance until it closed or left the rider; or an offer that was declined or
-- lapsed, which takes no time. Derived from the order log, and kept after the order for the report.
CREATE TABLE stints (
    fleet       {id} NOT NULL,
    id          BIGINT NOT NULL, -- of the event that began it
    order_id    {id},            -- until the order is deleted
    rider_id    {id},            -- until the rider is erased
    from_ms     BIGINT NOT NULL,
    until_ms    BIGINT NOT NULL, -- the highest BIGINT while it lasts
    outcome     TEXT,            -- the order's last state, or why it left the rider
    ridden_m    BIGINT,          -- null without a trail
    -- Its distance and time, less what it shares with the rider's stints that ended before it.
    credited_m  BIGINT NOT NULL DEFAULT 0,
    credited_ms BIGINT NOT NULL DEFAULT 0,
    unmeasured  BIGINT NOT NULL DEFAULT 0, -- 1 from when it ends, or gets late fixes, until those are worked out
    PRIMARY KEY (fleet, id)
);
CREATE INDEX stints_by_order ON stints (fleet, order_id) WHERE order_id IS NOT NULL;
CREATE INDEX stints_by_rider ON stints (fleet, rider_id, until_ms);
CREATE INDEX stints_by_end ON stints (fleet, until_ms);
CREATE INDEX stints_to_measure ON stints (fleet, unmeasured, until_ms) WHERE unmeasured = 1;

-- Orders completed before there was a log. Their ids are below any event's.
INSERT INTO stints (fleet, id, order_id, rider_id, from_ms, until_ms, outcome)
SELECT fleet, ROW_NUMBER() OVER (ORDER BY fleet, order_id), order_id, rider_id, closed_ms, closed_ms, state
FROM dispatches WHERE state = 'completed' AND closed_ms IS NOT NULL AND NOT EXISTS
    (SELECT 1 FROM order_events WHERE order_events.fleet = dispatches.fleet AND order_events.order_id = dispatches.order_id);

-- Whoever writes a fleet's stints or trails locks its row here.
CREATE TABLE trail_progress (
    fleet  {id} PRIMARY KEY,
    log_id BIGINT NOT NULL DEFAULT 0 -- the last event that `stints` reflects
);

-- The last few minutes' fixes, as they came from Redis. Riders are spread over buckets by their ids.
CREATE TABLE trail_batches (
    id         {serial key},
    fleet      {id} NOT NULL,
    bucket     BIGINT NOT NULL,
    written_ms BIGINT NOT NULL,
    fixes      {bytes} NOT NULL
);
CREATE INDEX trail_batches_by_bucket ON trail_batches (fleet, bucket, id);
CREATE INDEX trail_batches_by_age ON trail_batches (fleet, written_ms, bucket);

-- One rider's fixes of one hour, each as its difference from the one before.
CREATE TABLE trail_hours (
    fleet    {id} NOT NULL,
    rider_id {id} NOT NULL,
    hour_ms  BIGINT NOT NULL, -- when the hour begins
    last_ms  BIGINT NOT NULL, -- of its newest fix
    fixes    {bytes} NOT NULL,
    PRIMARY KEY (fleet, rider_id, hour_ms)
);
CREATE INDEX trail_hours_by_age ON trail_hours (last_ms);
