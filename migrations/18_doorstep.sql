ALTER TABLE dispatches ADD COLUMN needs_review INTEGER NOT NULL DEFAULT 0;
ALTER TABLE dispatches ADD COLUMN awaited_stop TEXT; -- JSON: its next stop, until its rider has arrived there
CREATE INDEX dispatches_needing_review ON dispatches (fleet, needs_review, state, created_ms, order_id)
    WHERE needs_review = 1;

-- Proof of delivery: the last picture of each kind that an order's riders sent.
CREATE TABLE pictures (
    fleet      {id} NOT NULL,
    order_id   {id} NOT NULL,
    kind       TEXT NOT NULL,
    media_type TEXT NOT NULL,
    bytes      {bytes} NOT NULL,
    PRIMARY KEY (fleet, order_id, kind),
    FOREIGN KEY (fleet, order_id) REFERENCES dispatches (fleet, order_id) ON DELETE CASCADE
);

ALTER TABLE order_events ADD COLUMN edits TEXT; -- JSON: what an edit changed. Only the timeline shows it.
ALTER TABLE stints ADD COLUMN cash_collected BIGINT NOT NULL DEFAULT 0;

-- Each open order is looked at again, which gives it its `awaited_stop`.
UPDATE fleets SET scheduled_version = 0 WHERE removal IS NULL;
