-- Stints and trails are on steady time, which leads the clock for a while after that has stepped back.
ALTER TABLE order_events ADD COLUMN steady_ms BIGINT; -- null where it is `at_ms`
ALTER TABLE trail_progress ADD COLUMN caught_up_at_ms BIGINT NOT NULL DEFAULT 0; -- when it ceases to lead
