-- 0.2.0 starts on any later schema, and would misread this one. These two changes keep it from doing harm.

-- Whatever it does to stints and trails, and its erasure and retention of orders, name this column, and so fail.
ALTER TABLE trail_progress RENAME COLUMN log_id TO followed_id;

-- Every instance inserts this row as it starts. A trigger refuses one that leaves the column out.
ALTER TABLE deployment ADD COLUMN checks_schema INTEGER;
UPDATE deployment SET checks_schema = 1;
