-- Times are milliseconds since 1970.

CREATE TABLE deployment (
    only_row           INTEGER PRIMARY KEY CHECK (only_row = 1),
    id                 TEXT NOT NULL,
    secret_fingerprint TEXT NOT NULL,
    last_beat_ms       BIGINT NOT NULL
);

CREATE TABLE counters (
    name  TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);
INSERT INTO counters VALUES ('fleets', 1), ('revocations', 0);

-- Committed changes that have yet to reach Redis.
CREATE TABLE changes (
    id      {serial key},
    topic   TEXT NOT NULL,
    kind    TEXT NOT NULL,
    payload TEXT NOT NULL
);
CREATE INDEX changes_by_topic ON changes (topic, id);

CREATE TABLE fleets (
    id       {id} PRIMARY KEY,
    version  BIGINT NOT NULL, -- from the counter 'fleets'
    settings TEXT NOT NULL    -- JSON
);
INSERT INTO fleets VALUES ('default', 1, '{}');

-- A rider that has only ever pinged gets its row when it first goes offline. A deleted rider keeps its row, so
-- that its version keeps rising, and exists again once it is seen after its deletion.
CREATE TABLE riders (
    fleet         {id} NOT NULL,
    id            {id} NOT NULL,
    version       BIGINT NOT NULL DEFAULT 0,
    status        TEXT NOT NULL DEFAULT 'available' CHECK (status IN ('available', 'unavailable')),
    traits        TEXT NOT NULL DEFAULT '', -- the vehicle, then the tags, separated by commas
    dispatch      TEXT,                     -- the offer or order that makes it busy, as JSON
    last_seen_ms  BIGINT NOT NULL DEFAULT 0,
    changed_at_ms BIGINT NOT NULL DEFAULT 0,
    deleted_at_ms BIGINT,
    PRIMARY KEY (fleet, id)
);

-- A rider's tokens issued up to `until_ms` are refused.
CREATE TABLE revocations (
    fleet    {id} NOT NULL,
    rider_id {id} NOT NULL,
    version  BIGINT NOT NULL, -- from the counter 'revocations'
    until_ms BIGINT NOT NULL,
    PRIMARY KEY (fleet, rider_id)
);
CREATE INDEX revocations_by_version ON revocations (version);
