-- The orders whose food a rider must hand to another, separated by commas. It is offered nothing meanwhile.
ALTER TABLE riders ADD COLUMN handing_over TEXT NOT NULL DEFAULT '';

UPDATE riders SET handing_over = waiting.orders, version = version + 1
FROM (
    SELECT fleet, CAST(body AS {json}) -> 'handover' ->> 'from_rider_id' AS rider_id, string_agg(order_id, ',') AS orders
    FROM dispatches WHERE state IN ('searching', 'offered', 'assigned') GROUP BY 1, 2
) AS waiting
WHERE riders.fleet = waiting.fleet AND riders.id = waiting.rider_id AND riders.deleted_at_ms IS NULL;
