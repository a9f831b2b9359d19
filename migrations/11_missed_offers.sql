-- How many offers in a row a rider has let lapse. `lapsed_at_ms` is when it missed the last.
ALTER TABLE riders ADD COLUMN missed_offers INTEGER NOT NULL DEFAULT 0;
UPDATE riders SET missed_offers = 1 WHERE lapsed_at_ms IS NOT NULL;
