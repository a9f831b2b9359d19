-- Apart from `riders`, whose rows are rewritten and copied to Redis with every step of an order.
CREATE TABLE rider_contacts (
    fleet    {id} NOT NULL,
    rider_id {id} NOT NULL,
    name     TEXT,
    phone    TEXT,
    PRIMARY KEY (fleet, rider_id)
);

ALTER TABLE dispatches ADD COLUMN restaurant_id {id};
UPDATE dispatches SET restaurant_id = CAST(body AS {json}) ->> 'restaurant_id' WHERE body LIKE '%"restaurant_id":"%';
CREATE INDEX dispatches_by_restaurant ON dispatches (fleet, restaurant_id, state, created_ms, order_id)
    WHERE restaurant_id IS NOT NULL;
