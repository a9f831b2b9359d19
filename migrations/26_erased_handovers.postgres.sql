
UPDATE dispatches SET body = (body::jsonb - 'handover')::text
WHERE (fleet, order_id) IN (SELECT fleet, order_id FROM taken_from_erased);

UPDATE order_events SET data = (data::jsonb - 'handover')::text
WHERE (fleet, order_id) IN (SELECT fleet, order_id FROM taken_from_erased);

DROP TABLE taken_from_erased;
