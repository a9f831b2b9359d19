-- What each order is found by. It is derived from the order log, and deleted with its order.
CREATE TABLE order_texts (
    fleet         {id} NOT NULL,
    created_ms    BIGINT NOT NULL,
    order_id      {id} NOT NULL,
    version       BIGINT NOT NULL, -- of the order
    segment       BIGINT NOT NULL, -- the one that indexes it, or 0
    outcome       TEXT,            -- its state, once it has closed
    restaurant_id {id},
    haystack      TEXT NOT NULL,   -- its id and the values of its details
    PRIMARY KEY (fleet, created_ms, order_id)
) {clustered};
CREATE INDEX order_texts_unindexed ON order_texts (fleet, segment, created_ms, order_id, outcome) WHERE segment = 0;

-- An index of some thousands of closed orders. It is written once, and deleted whole.
CREATE TABLE search_segments (
    fleet    {id} NOT NULL,
    id       BIGINT NOT NULL,
    first_ms BIGINT NOT NULL, -- when its first and its last order were created
    last_ms  BIGINT NOT NULL,
    times    {bytes} NOT NULL, -- when each was
    PRIMARY KEY (fleet, id)
);
CREATE TABLE search_postings (
    fleet    {id} NOT NULL,
    segment  BIGINT NOT NULL,
    bucket   BIGINT NOT NULL,
    postings {bytes} NOT NULL, -- some terms, and which of the segment's orders have each
    PRIMARY KEY (fleet, segment, bucket)
);

-- How each order ended. It names no order, rider or place, and is kept for the report.
CREATE TABLE outcomes (
    fleet          {id} NOT NULL,
    id             BIGINT NOT NULL, -- of the event that closed it
    closed_ms      BIGINT NOT NULL,
    restaurant_id  {id} NOT NULL,   -- empty if it had none
    state          TEXT NOT NULL,
    on_time        INTEGER,         -- null unless it was completed and had a `deliver_by`
    cash_collected BIGINT,
    delivery_m     BIGINT,          -- these two are null unless it was completed
    delivery_s     BIGINT,
    wait_s         BIGINT,          -- from a rider's arrival at the pickup until it had the order
    PRIMARY KEY (fleet, id)
);
CREATE INDEX outcomes_by_end ON outcomes (fleet, closed_ms);
ALTER TABLE stints ADD COLUMN on_time INTEGER;

-- The sums of a past day's stints and outcomes. They are null from any change to those until they are added up again.
CREATE TABLE report_days (
    fleet       {id} NOT NULL,
    day_ms      BIGINT NOT NULL, -- midnight in UTC
    edition     BIGINT NOT NULL, -- rises with each such change
    riders      {bytes},
    restaurants {bytes},
    quarters    {bytes},
    PRIMARY KEY (fleet, day_ms)
);
CREATE INDEX report_days_to_add_up ON report_days (day_ms) WHERE riders IS NULL;
INSERT INTO report_days (fleet, day_ms, edition)
SELECT DISTINCT fleet, until_ms - until_ms % 86400000, 0 FROM stints WHERE outcome IS NOT NULL;

-- A fleet's quarter of an hour: how many orders were placed, and the sums and peaks of its samples.
CREATE TABLE report_quarters (
    fleet               {id} NOT NULL,
    quarter_ms          BIGINT NOT NULL,
    placed              BIGINT NOT NULL DEFAULT 0,
    riders_online       BIGINT NOT NULL DEFAULT 0,
    riders_busy         BIGINT NOT NULL DEFAULT 0,
    orders_waiting      BIGINT NOT NULL DEFAULT 0,
    most_riders_online  BIGINT NOT NULL DEFAULT 0,
    most_orders_waiting BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (fleet, quarter_ms)
);
-- How often all fleets were sampled, so that an idle one needs no row.
CREATE TABLE sample_counts (
    quarter_ms BIGINT PRIMARY KEY,
    samples    BIGINT NOT NULL
);

-- Texts and outcomes are made by code. While this is not null, orders with a higher id may still lack them.
ALTER TABLE trail_progress ADD COLUMN backfilled_to {id};
INSERT INTO trail_progress (fleet, backfilled_to) SELECT DISTINCT fleet, '' FROM dispatches WHERE true
ON CONFLICT (fleet) DO UPDATE SET backfilled_to = '';
