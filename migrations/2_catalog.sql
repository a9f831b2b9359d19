-- Other programs may write `restaurants` and `zones`. Triggers tell Nearhand, in the writer's own transaction.

CREATE TABLE restaurants (
    id       {id} NOT NULL PRIMARY KEY CHECK (length(id) BETWEEN 1 AND 128 AND id NOT LIKE '%,%'),
    name     TEXT NOT NULL,
    lat      DOUBLE PRECISION NOT NULL CHECK (lat BETWEEN -85.05112878 AND 85.05112878),
    lon      DOUBLE PRECISION NOT NULL CHECK (lon BETWEEN -180 AND 180),
    open     BOOLEAN NOT NULL DEFAULT TRUE CHECK (open IN (TRUE, FALSE)),
    rating   DOUBLE PRECISION CHECK (rating BETWEEN 0 AND 100),
    tags     TEXT NOT NULL DEFAULT '', -- separated by commas
    zone_ids TEXT NOT NULL DEFAULT ''  -- separated by commas
);

CREATE TABLE zones (
    id       {id} NOT NULL PRIMARY KEY CHECK (length(id) BETWEEN 1 AND 128 AND id NOT LIKE '%,%'),
    name     TEXT NOT NULL,
    geometry TEXT NOT NULL, -- GeoJSON or WKT
    active   BOOLEAN NOT NULL DEFAULT TRUE CHECK (active IN (TRUE, FALSE))
);

-- The last change to each row, deleted ones included. An empty id is a purge of its whole kind.
CREATE TABLE catalog_log (
    kind          {id} NOT NULL,
    id            {id} NOT NULL,
    version       BIGINT NOT NULL, -- from the counter 'catalog'
    changed_at_ms BIGINT NOT NULL,
    PRIMARY KEY (kind, id)
);
CREATE INDEX catalog_log_in_order ON catalog_log (version, kind, id);
INSERT INTO counters VALUES ('catalog', 0);

-- Inserting here records a change.
CREATE VIEW catalog_touched AS SELECT kind, id FROM catalog_log;
