-- Takes silent riders offline, one slice at a time.
--
-- ARGV: stale_after in milliseconds; the size of a slice; the riders that the last call found silent.
-- Returns the time; how many of those were still silent, and whether there may be more; and the silent riders of the
-- next slice, with their last-seen times.

local cutoff = now_ms - ARGV[1]

-- SEEN may lag, so the record decides. A rider that is alive after all is put right.
local function each_silent(ids, take)
  for i, record in ipairs(#ids > 0 and redis.call('HMGET', RECORDS, unpack(ids)) or {}) do
    record = record or NO_FIX .. NO_PROFILE
    local seen_ms = math.floor(struct.unpack('<d', record, 9) / 1e3)
    if seen_ms < cutoff then
      take(ids[i], record, seen_ms)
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

local slice = redis.call('ZRANGE', SEEN, '-inf', '(' .. cutoff, 'BYSCORE', 'LIMIT', '0', ARGV[2])
each_silent(slice, function(id, _, seen_ms)
  silent[#silent + 1], silent[#silent + 2] = id, seen_ms
end)
return { now_us, { removed, #slice > 0 and 1 or 0 }, silent }
