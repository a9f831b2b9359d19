ALTER TABLE restaurants ADD COLUMN prep_s INTEGER CHECK (prep_s BETWEEN 0 AND 86400);
ALTER TABLE restaurants ADD COLUMN address TEXT;
ALTER TABLE restaurants ADD COLUMN phone TEXT;

ALTER TABLE riders ADD COLUMN max_size INTEGER;
CREATE INDEX riders_with_limits ON riders (fleet, id) WHERE COALESCE(available_until_ms, max_size) IS NOT NULL;

ALTER TABLE dispatches ADD COLUMN deliver_by_ms BIGINT;
ALTER TABLE dispatches ADD COLUMN is_behind INTEGER NOT NULL DEFAULT 0; -- its rider is expected after `deliver_by`
ALTER TABLE dispatches ADD COLUMN pressing_ms BIGINT; -- in the backlog: 0 for high priority, or else `deliver_by`
ALTER TABLE dispatches ADD COLUMN unmeasured INTEGER; -- 1 until the roads have said how far it goes
CREATE INDEX dispatches_pressing ON dispatches (fleet, pressing_ms, created_ms) WHERE pressing_ms IS NOT NULL;
CREATE INDEX dispatches_unmeasured ON dispatches (fleet, unmeasured, order_id) WHERE unmeasured IS NOT NULL;
