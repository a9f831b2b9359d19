-- Appends order events from the change table, each once, however many instances relay it.
--
-- ARGV, for each event: the id of its change, its type, its time and its data.

local CHANGES_REMEMBERED = 10000
-- The stream is trimmed by whole nodes, so it has a few more entries than its length.
local DATA_KEPT = STREAM_LENGTH + 1000

local scored_data = {}
for at = 1, #ARGV, 4 do
  local change, type, at_ms, data = unpack(ARGV, at, at + 3)
  if redis.call('ZADD', PUBLISHED_CHANGES, 'NX', change, change) == 1 then
    -- Only a change that 0.1.0 left unsent has no id in the log.
    local log_id = string.match(data, '^{"id":"(%d+)"')
    if log_id then
      scored_data[#scored_data + 1], scored_data[#scored_data + 2] = log_id, data
    end
    emit(ORDER_EVENTS, type, at_ms, log_id or data)
  end
end
if #scored_data > 0 then
  redis.call('ZADD', ORDER_EVENT_DATA, unpack(scored_data))
  redis.call('ZREMRANGEBYRANK', ORDER_EVENT_DATA, 0, -DATA_KEPT - 1)
end
redis.call('ZREMRANGEBYRANK', PUBLISHED_CHANGES, 0, -CHANGES_REMEMBERED - 1)
