-- What every script that reads riders starts with, after the prelude.

-- Until the copies are back, riders on a break or with an order would look available.
if redis.call('HEXISTS', STATE, 'ready') == 0 then
  return redis.error_reply('REBUILDING copies from SQL')
end

local reply = { now_us }

-- Adds riders to the reply as two strings, ids and records, which cost far less than arrays to send and to parse.
local function add_riders(ids)
  local records = {}
  -- `unpack` fails at 8,000 values.
  for first = 1, #ids, 4000 do
    local part = redis.call('HMGET', RECORDS, unpack(ids, first, math.min(first + 3999, #ids)))
    for i = 1, #part do
      part[i] = part[i] or NO_FIX .. NO_PROFILE
    end
    records[#records + 1] = table.concat(part)
  end
  reply[#reply + 1] = table.concat(ids, ',')
  reply[#reply + 1] = records[2] and table.concat(records) or records[1] or ''
end

