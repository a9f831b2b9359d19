-- Takes silent riders offline, one slice at a time.
--
-- ARGV: stale_after in milliseconds; the size of a slice; the riders that the last call found silent.
-- Returns the time; then how many of those were still silent, a time before which no rider was last seen, and the
-- silent riders of the next slice as GEO members.

local cutoff = now_ms - ARGV[1]

-- SEEN may lag, so the record decides. A rider that is alive after all is put right.
local function each_silent(ids, take)
  for i, record in ipairs(#ids > 0 and redis.call('HMGET', RECORDS, unpack(ids)) or {}) do
    record = record or NO_FIX .. NO_PROFILE
    local seen_ms = math.floor(struct.unpack('<d', record, SEEN_AT) / 1e3)
    if seen_ms < cutoff then
      take(ids[i], record)
    else
      redis.call('ZADD', SEEN, seen_ms, ids[i])
    end
  end
end

local removed, silent = 0, {}
-- Meanwhile the rider may have pinged, or another instance swept it.
each_silent({ unpack(ARGV, 3) }, function(id, record)
  removed = removed + take_offline(id, record)
end)

local oldest_seen_ms = tonumber(redis.call('ZRANGE', SEEN, '0', '0', 'WITHSCORES')[2] or now_ms)
if oldest_seen_ms < cutoff then
  local slice = redis.call('ZRANGE', SEEN, '-inf', '(' .. cutoff, 'BYSCORE', 'LIMIT', '0', ARGV[2])
  each_silent(slice, function(id, record)
    silent[#silent + 1] = record .. id
  end)
end
return { now_us, { removed, oldest_seen_ms, silent } }
