-- `body` is the dispatch as JSON. The other columns are derived from it, to be searched and constrained.
CREATE TABLE dispatches (
    fleet      {id} NOT NULL,
    order_id   {id} NOT NULL,
    state      TEXT NOT NULL,
    holder     {id},            -- the rider, while it holds the offer or the order
    created_ms BIGINT NOT NULL,
    wake_ms    BIGINT,          -- from when the matcher has work to do on it
    free_ms    BIGINT,          -- when its rider is expected to be free, at the drop-off
    closed_ms  BIGINT,
    body       TEXT NOT NULL,
    PRIMARY KEY (fleet, order_id)
);

-- No rider holds two dispatches, whatever any instance believes.
CREATE UNIQUE INDEX dispatches_one_per_rider ON dispatches (fleet, holder) WHERE holder IS NOT NULL;

CREATE INDEX dispatches_by_state ON dispatches (fleet, state, created_ms, order_id);
CREATE INDEX dispatches_to_match ON dispatches (fleet, created_ms, order_id, wake_ms) WHERE wake_ms IS NOT NULL;
CREATE INDEX dispatches_finishing ON dispatches (fleet, free_ms) WHERE free_ms IS NOT NULL;
CREATE INDEX dispatches_closed ON dispatches (closed_ms) WHERE closed_ms IS NOT NULL;
