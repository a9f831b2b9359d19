-- When a rider took fixes that have been erased, so that they are not recorded if its phone sends them again.
CREATE TABLE erased_times (
    id       {serial key},
    fleet    {id} NOT NULL,
    rider_id {id} NOT NULL,
    from_ms  BIGINT NOT NULL,
    until_ms BIGINT NOT NULL
);
CREATE INDEX erased_times_by_end ON erased_times (fleet, until_ms);
