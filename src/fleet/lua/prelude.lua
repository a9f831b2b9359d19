-- What every fleet script starts with.

-- KEYS[1] to KEYS[3] are the GEO sets of available, unavailable and busy riders. A rider who is online is in
-- exactly one, whose number is its status.
local RECORDS, STATE, SEEN, DISPATCHES, ZONES, SUPPLY, EVENTS = unpack(KEYS, 4)

-- A record is a fix followed by a profile, as `record.rs` lays them out.
local FIX_BYTES = 36
local NO_FIX = '\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0'
local NO_PROFILE = '\1\0\0\0\0\n'

local time = redis.call('TIME')
local now_us = time[1] * 1e6 + time[2]
local now_ms = math.floor(now_us / 1e3)

