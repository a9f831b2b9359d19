-- Appends to a fleet's two event streams. Each is capped by itself, so riders' events never push out orders'.
--
-- An entry's id is "<epoch>-<number>". The streams share their numbers, which puts all events in one order, and a new
-- epoch begins whenever Redis may have lost events. An entry names the one before it in its own stream, so a reader
-- sees whether it has missed any.

local STREAM_LENGTH = '50000'
local last_ids, epoch, number

-- Finds where the streams end, and tells every instance to read them, which it can do only once this script is over.
local function open_streams()
  last_ids, epoch, number = {}, 0, 0
  for _, stream in ipairs({ ORDER_EVENTS, RIDER_EVENTS }) do
    local last = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', '1')[1]
    last_ids[stream] = last and last[1] or '0-0'
    local own_epoch, own_number = string.match(last_ids[stream], '(%d+)-(%d+)')
    own_epoch, own_number = tonumber(own_epoch), tonumber(own_number)
    if own_epoch > epoch or (own_epoch == epoch and own_number > number) then
      epoch, number = own_epoch, own_number
    end
  end
  redis.call('PUBLISH', EVENTS_CHANNEL, ORDER_EVENTS)
end

local function append(stream, type, at_ms, data)
  local id = epoch .. '-' .. number
  redis.call('XADD', stream, 'MAXLEN', '~', STREAM_LENGTH, id,
    'type', type, 'at_ms', at_ms, 'data', data, 'after', last_ids[stream])
  last_ids[stream] = id
end

local function begin_epoch(now_ms)
  if not last_ids then
    open_streams()
  end
  epoch, number = math.max(now_ms, epoch + 1), 0
  append(ORDER_EVENTS, STREAM_GAP, now_ms, '{}')
end

local function emit(stream, type, at_ms, data)
  if not last_ids then
    open_streams()
  end
  if epoch == 0 then
    begin_epoch(tonumber(at_ms))
  end
  number = number + 1
  append(stream, type, at_ms, data)
end
