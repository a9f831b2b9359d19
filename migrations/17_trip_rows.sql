-- A rider's open offer and orders. `riders.dispatch` is now derived from this, and is read only to be shown.
CREATE TABLE trips (
    fleet     {id} NOT NULL,
    rider_id  {id} NOT NULL,
    version   BIGINT NOT NULL,
    order_ids TEXT NOT NULL CHECK (length(order_ids) - length(replace(order_ids, ',', '')) < 5), -- separated by commas
    offer_id  TEXT,          -- of its one open offer
    free_ms   BIGINT,        -- when its rider is expected to be free, at the last stop
    unrouted  TEXT,          -- 'times' or 'plan', while that has been worked out from straight lines
    itinerary TEXT NOT NULL, -- JSON: the stops, and what the roads have said of the ways to them
    delivery  TEXT,          -- JSON: the estimate made at pickup, which the pace is learnt from
    PRIMARY KEY (fleet, rider_id)
);
CREATE INDEX trips_finishing ON trips (fleet, free_ms) WHERE free_ms IS NOT NULL;

ALTER TABLE dispatches ADD COLUMN offer_id TEXT;
UPDATE dispatches SET offer_id = CAST(body AS {json}) ->> 'offer_id' WHERE holder IS NOT NULL AND state = 'offered';

-- A copy from format 1 has no stops. They are those of its one order.
UPDATE riders
SET version = version + 1,
    dispatch = substr(dispatch, 1, length(dispatch) - 1) || ',"trip":{"stops":[' || concat_ws(',',
        CASE WHEN held.state <> 'picked_up' THEN
            '{"order_id":' || held.order_id || ',"action":"pickup","position":' || held.pickup
            || ',"ready_at":' || COALESCE(held.ready_at, 'null') || '}'
        END,
        '{"order_id":' || held.order_id || ',"action":"dropoff","position":' || NULLIF(held.dropoff, 'null') || '}'
    ) || ']}}'
FROM (
    SELECT fleet, holder, state,
        CAST(CAST(body AS {json}) -> 'order_id' AS TEXT) AS order_id,
        CAST(CAST(body AS {json}) -> 'pickup' AS TEXT) AS pickup,
        CAST(CAST(body AS {json}) -> 'dropoff' AS TEXT) AS dropoff,
        CAST(CAST(body AS {json}) -> 'ready_at' AS TEXT) AS ready_at
    FROM dispatches WHERE holder IS NOT NULL
) AS held
WHERE riders.fleet = held.fleet AND riders.id = held.holder AND CAST(dispatch AS {json}) -> 'trip' IS NULL;

INSERT INTO trips (fleet, rider_id, version, order_ids, offer_id, free_ms, itinerary, delivery)
SELECT held.fleet, held.holder, 0, held.order_ids, held.offer_id, held.free_ms,
    COALESCE(CAST(riders.dispatch AS {json}) ->> 'trip', '{"stops":[]}'), held.delivery
FROM (
    SELECT fleet, holder, string_agg(order_id, ',' ORDER BY slot) AS order_ids, MAX(offer_id) AS offer_id,
        MAX(free_ms) AS free_ms,
        MAX(CASE WHEN state = 'picked_up' AND CAST(body AS {json}) ->> 'sharing' IS NULL
            THEN CAST(body AS {json}) ->> 'delivery' END) AS delivery
    FROM dispatches WHERE holder IS NOT NULL GROUP BY fleet, holder
) AS held
LEFT JOIN riders ON riders.fleet = held.fleet AND riders.id = held.holder;

DROP INDEX dispatches_one_per_slot;
DROP INDEX dispatches_one_offer_per_rider;
DROP INDEX dispatches_finishing;
ALTER TABLE dispatches DROP COLUMN slot;
ALTER TABLE dispatches DROP COLUMN joins_offer;
ALTER TABLE dispatches DROP COLUMN free_ms;
CREATE INDEX dispatches_by_holder ON dispatches (fleet, holder, order_id) WHERE holder IS NOT NULL;

-- Each open order is looked at again, which gives its trip the profile that its rider travels by.
UPDATE fleets SET scheduled_version = 0 WHERE removal IS NULL;
