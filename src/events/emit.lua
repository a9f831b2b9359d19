-- Appends to a fleet's event stream.
--
-- An entry's id is "<epoch>-<number>". Numbers rise by one, and a new epoch begins whenever Redis may have lost
-- events, so a reader sees from the ids alone whether it has missed any.

local STREAM_LENGTH = '50000'
local next_id

local function last_epoch(stream)
  local last = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', '1')[1]
  return last and tonumber(string.match(last[1], '^%d+'))
end

local function begin_epoch(stream, now_ms)
  local epoch = math.max(now_ms, (last_epoch(stream) or 0) + 1)
  redis.call('XADD', stream, epoch .. '-0', 'type', 'stream.gap', 'at_ms', now_ms, 'data', '{}')
  return epoch
end

local function emit(stream, type, at_ms, data)
  next_id = next_id or (last_epoch(stream) or begin_epoch(stream, tonumber(at_ms))) .. '-*'
  redis.call('XADD', stream, 'MAXLEN', '~', STREAM_LENGTH, next_id, 'type', type, 'at_ms', at_ms, 'data', data)
end

