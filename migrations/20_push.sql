-- The key with which the service signs its Web Push requests. The first instance to start makes it.
CREATE TABLE push_key (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    pkcs8    {bytes} NOT NULL
);

-- The browser that each rider last asked to be told in.
CREATE TABLE push_subscriptions (
    fleet       {id} NOT NULL,
    rider_id    {id} NOT NULL,
    endpoint    TEXT NOT NULL,
    public_key  {bytes} NOT NULL,
    auth_secret {bytes} NOT NULL,
    contact     TEXT NOT NULL,   -- whom the push service may contact about the sender
    issued_ms   BIGINT NOT NULL, -- these two are of the token that subscribed, which it does not outlive
    expires_ms  BIGINT NOT NULL,
    after_id    BIGINT NOT NULL, -- the head of the order log when it was made
    PRIMARY KEY (fleet, rider_id)
);
CREATE INDEX push_subscriptions_by_endpoint ON push_subscriptions (endpoint);
CREATE INDEX push_subscriptions_by_expiry ON push_subscriptions (expires_ms);

CREATE TABLE push_cursors (
    fleet       {id} NOT NULL PRIMARY KEY,
    followed_id BIGINT NOT NULL -- order events up to this one have been handed to a sender
);
