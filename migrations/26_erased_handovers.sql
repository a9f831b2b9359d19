-- 0.2.0 erased a rider's id and left its last fix, as the handover of each order that had been taken from it. An open
-- order keeps its own, which the next rider needs.
CREATE TEMPORARY TABLE taken_from_erased AS
SELECT order_events.fleet, order_events.order_id FROM order_events
JOIN dispatches ON dispatches.fleet = order_events.fleet AND dispatches.order_id = order_events.order_id
WHERE order_events.rider_id IS NULL AND pass_reason NOT IN ('declined', 'lapsed', 'withdrawn') AND closed_ms IS NOT NULL;
