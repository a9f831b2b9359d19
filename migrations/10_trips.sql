-- A rider may hold several orders, each in a slot of its own. All but one of the orders in an offer join that one.
ALTER TABLE dispatches ADD COLUMN slot INTEGER NOT NULL DEFAULT 0 CHECK (slot BETWEEN 0 AND 4);
ALTER TABLE dispatches ADD COLUMN joins_offer INTEGER NOT NULL DEFAULT 0;

-- No rider has two orders in one slot, or two open offers, whatever any instance believes.
CREATE UNIQUE INDEX dispatches_one_per_slot ON dispatches (fleet, holder, slot) WHERE holder IS NOT NULL;
CREATE UNIQUE INDEX dispatches_one_offer_per_rider ON dispatches (fleet, holder)
    WHERE holder IS NOT NULL AND state = 'offered' AND joins_offer = 0;
DROP INDEX dispatches_one_per_rider;

ALTER TABLE riders ADD COLUMN capacity INTEGER; -- the most orders that it may hold, if fewer than the fleet allows
