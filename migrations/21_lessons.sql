-- What has been timed of a fleet's latest deliveries. Instances learn from these in the order of their ids.
CREATE TABLE lessons (
    fleet    {id} NOT NULL,
    id       BIGINT NOT NULL,
    order_id {id},
    rider_id {id},
    timed    TEXT NOT NULL, -- JSON: a ride, a wait, and so on
    seconds  DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (fleet, id),
    FOREIGN KEY (fleet, order_id) REFERENCES dispatches (fleet, order_id) ON DELETE CASCADE
);
CREATE INDEX lessons_by_order ON lessons (fleet, order_id);

CREATE TABLE lesson_heads (
    fleet   {id} NOT NULL PRIMARY KEY,
    last_id BIGINT NOT NULL,
    edition BIGINT NOT NULL -- changes when lessons are taken back
);

-- A pace had only each leg's share of its estimate, newest first. Each becomes a ride that was estimated at 10 minutes.
WITH RECURSIVE places (place) AS (SELECT 0 UNION ALL SELECT place + 1 FROM places WHERE place < 99)
INSERT INTO lessons (fleet, id, timed, seconds)
SELECT fleet, ROW_NUMBER() OVER (PARTITION BY fleet ORDER BY place DESC, profile, source),
    '{"ride":{"profile":"' || profile || '","source":"' || source || '","base_s":600}}',
    6 * CAST(SUBSTR(legs, 4 * place + 1, 4) AS INTEGER)
FROM paces CROSS JOIN places WHERE 4 * place < LENGTH(legs);

INSERT INTO lesson_heads (fleet, last_id, edition) SELECT fleet, MAX(id), 0 FROM lessons GROUP BY fleet;
DROP TABLE paces;

-- JSON: the ride that is under way from the last stop, to be compared with what it takes
ALTER TABLE trips RENAME COLUMN delivery TO ride;
UPDATE trips SET ride = NULL;

-- Until now the default was stored as if it had been chosen, and a chosen time at stops turns learning off.
UPDATE fleets SET settings = REPLACE(REPLACE(settings, '"handover_s":0,', ''), ',"handover_s":0}', '}');
