-- What every fleet script starts with.

-- KEYS[1] to KEYS[3] are the GEO sets of available, unavailable and busy riders. A rider who is online is in
-- exactly one, whose number is its status, as its record followed by its id.
local RECORDS, STATE, SEEN, DISPATCHES, ZONES, SUPPLY, EVENTS, TRAITS = unpack(KEYS, 4)

-- A record is a fix followed by a profile, as `record.rs` lays them out.
local FIX_BYTES = 36
local NO_FIX = '\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0'
local NO_PROFILE = '\1\0\0\0\0\n'

local time = redis.call('TIME')
local now_us = time[1] * 1e6 + time[2]
local now_ms = math.floor(now_us / 1e3)


-- Gives a rider who is online a new record, in the place that it has.
local function rewrite_member(id, old, new)
  local old_set, new_set = KEYS[string.byte(old, FIX_BYTES + 1)], KEYS[string.byte(new, FIX_BYTES + 1)]
  local score = redis.call('ZSCORE', old_set, old .. id)
  if score then
    redis.call('ZADD', new_set, score, new .. id)
    redis.call('ZREM', old_set, old .. id)
  end
end
