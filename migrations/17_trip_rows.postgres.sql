
-- Format 1 did not store why an order waits, when it was assigned, or when its pickup was due.
UPDATE dispatches SET body = (body::jsonb || '{"waiting":{"reason":"no_rider"}}')::text
WHERE match_ms IS NOT NULL AND state = 'searching' AND body::jsonb ->> 'waiting' IS NULL;

UPDATE dispatches SET body = (body::jsonb || jsonb_build_object(
    'assigned_at', COALESCE(body::jsonb ->> 'assigned_at', body::jsonb ->> 'updated_at'),
    'expected_pickup_at', (body::jsonb ->> 'updated_at')::timestamptz + make_interval(secs =>
        COALESCE(CAST(settings::jsonb ->> 'handover_s' AS DOUBLE PRECISION), 0) + COALESCE(CAST(body::jsonb ->> 'distance_m' AS DOUBLE PRECISION), 0)
            / COALESCE(CAST(settings::jsonb ->> 'speed_mps' AS DOUBLE PRECISION), 5.3)
    )))::text
FROM fleets
WHERE fleets.id = fleet AND holder IS NOT NULL AND state = 'assigned' AND body::jsonb ->> 'expected_pickup_at' IS NULL;

-- An order can be held only on its rider's one trip, and be offered only in that trip's one offer, whatever any instance
-- believes.
CREATE FUNCTION nearhand_check_order_is_on_trip() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF NOT EXISTS (
        SELECT 1 FROM trips WHERE fleet = NEW.fleet AND rider_id = NEW.holder
        AND strpos(',' || order_ids || ',', ',' || NEW.order_id || ',') > 0
        AND (NEW.state <> 'offered' OR offer_id IS NOT DISTINCT FROM NEW.offer_id)
    ) THEN
        RAISE EXCEPTION 'an order is not on its rider''s trip' USING ERRCODE = 'integrity_constraint_violation';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER dispatches_stay_on_trip AFTER INSERT OR UPDATE ON dispatches
FOR EACH ROW WHEN (NEW.holder IS NOT NULL) EXECUTE FUNCTION nearhand_check_order_is_on_trip();
