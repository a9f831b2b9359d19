
UPDATE dispatches SET body = json_remove(body, '$.handover')
WHERE (fleet, order_id) IN (SELECT fleet, order_id FROM taken_from_erased);

UPDATE order_events SET data = json_remove(data, '$.handover')
WHERE (fleet, order_id) IN (SELECT fleet, order_id FROM taken_from_erased);

DROP TABLE taken_from_erased;
