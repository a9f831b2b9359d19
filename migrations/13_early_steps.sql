-- An order that was placed before there was a log gets the steps that its own fields show, up to its first event.
-- Their ids are below zero. So they are in its timeline and go when it goes, but no follower of the log is given them.
INSERT INTO order_events (fleet, id, previous_id, order_id, type, at_ms, rider_id, pass_reason, actor_role, data)
WITH with_first_event AS (
    SELECT fleet, order_id, state, created_ms, rider_id, body,
        (SELECT at_ms FROM order_events WHERE fleet = dispatches.fleet AND order_id = dispatches.order_id
            ORDER BY id LIMIT 1) AS logged_ms
    FROM dispatches
), early AS MATERIALIZED (
    SELECT fleet, order_id, state, rider_id, logged_ms, CAST(body AS {json}) AS body,
        CASE WHEN logged_ms IS NULL THEN CAST(body AS {json}) ->> 'version' END AS last_version
    FROM with_first_event WHERE logged_ms IS NULL OR created_ms < logged_ms
), steps AS (
    SELECT fleet, order_id, logged_ms, 0 AS turn, 'searching' AS state, body ->> 'created_at' AS taken_at,
        CAST(1 AS BIGINT) AS version, CAST(NULL AS TEXT) AS rider_id, CAST(NULL AS TEXT) AS pass_reason
    FROM early
    UNION ALL
    SELECT fleet, order_id, logged_ms, 1, 'searching', pass.value ->> 'at',
        CAST(pass.value ->> 'version' AS BIGINT), pass.value ->> 'rider_id', pass.value ->> 'reason'
    FROM early CROSS JOIN {items of}(body -> 'passed') AS pass
    UNION ALL
    SELECT fleet, order_id, logged_ms, 2, 'assigned',
        COALESCE(body ->> 'assigned_at', CASE WHEN state = 'assigned' THEN body ->> 'updated_at' END),
        CASE WHEN state = 'assigned' THEN CAST(last_version AS BIGINT) END, rider_id, NULL
    FROM early
    UNION ALL
    SELECT fleet, order_id, logged_ms, 3, 'picked_up', body ->> 'picked_up_at',
        CASE WHEN state = 'picked_up' THEN CAST(last_version AS BIGINT) END, rider_id, NULL
    FROM early
    UNION ALL
    SELECT fleet, order_id, logged_ms, 4, state, body ->> 'updated_at', CAST(last_version AS BIGINT), rider_id, NULL
    FROM early WHERE state NOT IN ('searching', 'assigned', 'picked_up')
), timed AS (
    SELECT steps.*, CAST(ROUND(1000 * {seconds at} taken_at {since 1970}) AS BIGINT) AS at_ms FROM steps
)
SELECT fleet, -ROW_NUMBER() OVER (ORDER BY at_ms DESC, turn DESC, version DESC), 0, order_id, 'dispatch.' || state,
    at_ms, rider_id, pass_reason, 'unknown', '{"version":' || COALESCE(CAST(version AS TEXT), 'null') || '}'
FROM timed WHERE at_ms IS NOT NULL AND (logged_ms IS NULL OR at_ms < logged_ms);

-- One that a rider had taken by then begins a stint, if the event that will end it has yet to be followed.
INSERT INTO stints (fleet, id, order_id, rider_id, from_ms, until_ms)
SELECT fleet, MIN(id), order_id, MIN(rider_id), MIN(at_ms), 9223372036854775807
FROM order_events AS taken
WHERE fleet IN (SELECT id FROM fleets) AND id < 0 AND type IN ('dispatch.assigned', 'dispatch.picked_up')
    AND NOT EXISTS (SELECT 1 FROM stints WHERE fleet = taken.fleet AND order_id = taken.order_id)
    -- It has not left its rider in an event that has been followed.
    AND NOT EXISTS (SELECT 1 FROM order_events AS later WHERE fleet = taken.fleet AND order_id = taken.order_id
        AND id > taken.id AND id <= COALESCE((SELECT log_id FROM trail_progress WHERE fleet = taken.fleet), 0)
        AND (pass_reason IS NOT NULL OR type IN ('dispatch.completed', 'dispatch.cancelled', 'dispatch.expired')))
GROUP BY fleet, order_id;
