
-- Format 1 did not store why an order waits, when it was assigned, or when its pickup was due.
UPDATE dispatches SET body = json_set(body, '$.waiting', json('{"reason":"no_rider"}'))
WHERE match_ms IS NOT NULL AND state = 'searching' AND body ->> 'waiting' IS NULL;

UPDATE dispatches SET body = json_set(body,
    '$.assigned_at', COALESCE(body ->> 'assigned_at', body ->> 'updated_at'),
    '$.expected_pickup_at', strftime('%Y-%m-%dT%H:%M:%fZ', body ->> 'updated_at', (
        COALESCE(CAST(settings ->> 'handover_s' AS DOUBLE PRECISION), 0) + COALESCE(CAST(body ->> 'distance_m' AS DOUBLE PRECISION), 0)
            / COALESCE(CAST(settings ->> 'speed_mps' AS DOUBLE PRECISION), 5.3)
    ) || ' seconds'))
FROM fleets
WHERE fleets.id = fleet AND holder IS NOT NULL AND state = 'assigned' AND body ->> 'expected_pickup_at' IS NULL;

-- An order can be held only on its rider's one trip, and be offered only in that trip's one offer, whatever any instance
-- believes.
CREATE TRIGGER dispatches_begin_on_trip AFTER INSERT ON dispatches WHEN NEW.holder IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM trips WHERE fleet = NEW.fleet AND rider_id = NEW.holder
    AND instr(',' || order_ids || ',', ',' || NEW.order_id || ',') > 0
    AND (NEW.state <> 'offered' OR offer_id IS NOT DISTINCT FROM NEW.offer_id)
)
BEGIN
    SELECT RAISE(ABORT, 'an order is not on its rider''s trip');
END;
CREATE TRIGGER dispatches_stay_on_trip AFTER UPDATE ON dispatches WHEN NEW.holder IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM trips WHERE fleet = NEW.fleet AND rider_id = NEW.holder
    AND instr(',' || order_ids || ',', ',' || NEW.order_id || ',') > 0
    AND (NEW.state <> 'offered' OR offer_id IS NOT DISTINCT FROM NEW.offer_id)
)
BEGIN
    SELECT RAISE(ABORT, 'an order is not on its rider''s trip');
END;
