-- When its order was deleted, if the event is kept only until webhook destinations have it. It then says no more than
-- which order took which step, and when.
ALTER TABLE order_events ADD COLUMN erased_ms BIGINT;
CREATE INDEX order_events_erased ON order_events (fleet, id) WHERE erased_ms IS NOT NULL;
CREATE INDEX order_events_erased_by_age ON order_events (erased_ms) WHERE erased_ms IS NOT NULL;

-- About when an instance was last running with it.
ALTER TABLE webhook_destinations ADD COLUMN seen_ms BIGINT NOT NULL DEFAULT 0;
-- When it answered 410, until an admin resumes it.
ALTER TABLE webhook_destinations ADD COLUMN paused_ms BIGINT;
