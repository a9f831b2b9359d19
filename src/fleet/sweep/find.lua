-- Finds the riders who have been silent longest.
--
-- ARGV: stale_after; how many to look at.
-- Returns the time; then a time before which no rider was last seen, and the silent riders as GEO members.

local silent = {}
local oldest_seen_ms = tonumber(redis.call('ZRANGE', SEEN, '0', '0', 'WITHSCORES')[2] or now_ms)
if oldest_seen_ms < cutoff then
  local page = redis.call('ZRANGE', SEEN, '-inf', '(' .. cutoff, 'BYSCORE', 'LIMIT', '0', ARGV[2])
  each_silent(page, function(id, record)
    silent[#silent + 1] = record .. id
  end)
end
return { now_us, { oldest_seen_ms, silent } }
