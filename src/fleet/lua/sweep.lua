-- Takes silent riders offline, one slice at a time.
--
-- ARGV: stale_after in milliseconds; the size of a slice; the riders that the last call found silent.
-- Returns the time, how many of those were still silent, and the next slice with its last-seen times.

local cutoff = now_ms - ARGV[1]
local removed = 0
if #ARGV > 2 then
  local seen = redis.call('ZMSCORE', SEEN, unpack(ARGV, 3))
  local records = redis.call('HMGET', RECORDS, unpack(ARGV, 3))
  for i = 1, #seen do
    -- Meanwhile the rider may have pinged, or another instance swept it.
    if seen[i] and tonumber(seen[i]) < cutoff then
      take_offline(ARGV[i + 2], records[i] and string.sub(records[i], FIX_BYTES + 1) or NO_PROFILE)
      removed = removed + 1
    end
  end
end
local silent = redis.call('ZRANGE', SEEN, '-inf', '(' .. cutoff, 'BYSCORE', 'LIMIT', '0', ARGV[2], 'WITHSCORES')
return { now_us, removed, silent }
