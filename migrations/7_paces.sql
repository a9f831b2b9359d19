-- How long a fleet's latest legs took, as shares of their estimates.
CREATE TABLE paces (
    fleet   {id} NOT NULL,
    profile TEXT NOT NULL,
    source  TEXT NOT NULL, -- what made the estimates
    legs    TEXT NOT NULL, -- newest first, each as four digits of per cent
    PRIMARY KEY (fleet, profile, source)
);

-- Until now the default was stored as if it had been chosen, and a chosen speed turns learning off.
UPDATE fleets SET settings = REPLACE(settings, '"speed_mps":5.3,', '');
