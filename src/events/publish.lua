-- Appends order events from the change table, each once, however many instances relay it.
--
-- ARGV, for each event: the id of its change, its type, its time and its data.

local CHANGES_REMEMBERED = 10000

for at = 1, #ARGV, 4 do
  local change, type, at_ms, data = unpack(ARGV, at, at + 3)
  if redis.call('ZADD', PUBLISHED_CHANGES, 'NX', change, change) == 1 then
    emit(ORDER_EVENTS, type, at_ms, data)
  end
end
redis.call('ZREMRANGEBYRANK', PUBLISHED_CHANGES, 0, -CHANGES_REMEMBERED - 1)
