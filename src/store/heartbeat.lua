-- Marks this Redis as a deployment's, unless it is another's, and keeps the highest count of its heartbeats.
--
-- KEYS: the mark; the count. ARGV: the deployment's id; its secret's fingerprint; a count that SQL has committed.
-- Returns the time, and the highest count.

local id, fingerprint, committed = ARGV[1], ARGV[2], tonumber(ARGV[3])
local time = redis.call('TIME')
local now_us = time[1] * 1e6 + time[2]

local mark, ours = redis.call('GET', KEYS[1]), id .. ' ' .. fingerprint
if mark and string.sub(mark, 1, #id) ~= id then
  return { now_us, 0 }
elseif mark ~= ours then
  redis.call('SET', KEYS[1], ours)
end

local highest = tonumber(redis.call('GET', KEYS[2]) or 0)
if committed > highest then
  redis.call('SET', KEYS[2], ARGV[3])
end
return { now_us, math.max(highest, committed) }
