-- Adds packed fixes to the buffer from which a job moves them to SQL, unless it is full, as when SQL is down.
-- Each entry notes how many bytes had been written up to its end, so that removing entries needs no counting.
-- Returns the bytes that were buffered, and those that were dropped.
local function buffer_trail(packed)
  local MOST_BYTES, ENTRY_BYTES = 32 * 1024 * 1024, 32
  if packed == '' then
    return { 0, 0 }
  end
  local written, removed = unpack(redis.call('HMGET', TRAIL_BYTES, 'written', 'removed'))
  if (written or 0) - (removed or 0) + #packed > MOST_BYTES then
    return { 0, #packed }
  end
  written = redis.call('HINCRBY', TRAIL_BYTES, 'written', #packed + ENTRY_BYTES)
  redis.call('XADD', TRAIL, '*', 'written', written, 'fixes', packed)
  return { #packed, 0 }
end

