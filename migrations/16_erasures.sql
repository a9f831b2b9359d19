-- How many of its orders have been erased, which tells instances to drop what they have cached of customers' links.
ALTER TABLE fleets ADD COLUMN orders_erased BIGINT NOT NULL DEFAULT 0;

-- The distance that a stint lost before it was measured, since its fixes were near an erased order's door; and how
-- much of that is credited to other stints.
ALTER TABLE stints ADD COLUMN erased_m BIGINT NOT NULL DEFAULT 0;
ALTER TABLE stints ADD COLUMN erased_shared_m BIGINT NOT NULL DEFAULT 0;
