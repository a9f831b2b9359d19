-- More of a dispatch's `body`, to be searched. `wake_ms` is now its next deadline alone.
ALTER TABLE dispatches ADD COLUMN rider_id {id};    -- who holds it, or held it when it closed
ALTER TABLE dispatches ADD COLUMN needs_attention INTEGER NOT NULL DEFAULT 0;
ALTER TABLE dispatches ADD COLUMN match_ms BIGINT;   -- while it searches: when to first match it, or 0 once that is past
ALTER TABLE dispatches ADD COLUMN offline_ms BIGINT; -- since when its rider has been offline

UPDATE dispatches SET rider_id = CAST(body AS {json}) ->> 'rider_id',
    match_ms = CASE WHEN state = 'searching' THEN CASE WHEN wake_ms > created_ms THEN wake_ms ELSE created_ms END END;

DROP INDEX dispatches_to_match;
CREATE INDEX dispatches_to_match ON dispatches (fleet, match_ms, created_ms, order_id) WHERE match_ms IS NOT NULL;
CREATE INDEX dispatches_by_deadline ON dispatches (fleet, wake_ms) WHERE wake_ms IS NOT NULL;
CREATE INDEX dispatches_by_rider ON dispatches (fleet, rider_id, state, created_ms, order_id) WHERE rider_id IS NOT NULL;
CREATE INDEX dispatches_needing_attention ON dispatches (fleet, needs_attention, state, created_ms, order_id)
    WHERE needs_attention = 1;

-- The version of the settings from which the open orders' times were last worked out.
ALTER TABLE fleets ADD COLUMN scheduled_version BIGINT NOT NULL DEFAULT 0;

ALTER TABLE riders ADD COLUMN suspended INTEGER NOT NULL DEFAULT 0;
ALTER TABLE riders ADD COLUMN available_until_ms BIGINT;
ALTER TABLE riders ADD COLUMN lapsed_at_ms BIGINT; -- when it let an offer lapse, unless it has answered one since
ALTER TABLE riders ADD COLUMN last_position TEXT;  -- JSON

CREATE INDEX riders_by_shift_end ON riders (available_until_ms) WHERE available_until_ms IS NOT NULL;
CREATE INDEX riders_with_last_position ON riders (last_seen_ms) WHERE last_position IS NOT NULL;
