-- Which riders have fallen silent. ARGV[1] is stale_after, in milliseconds.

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
