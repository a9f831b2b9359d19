-- Notices that Redis has been emptied, restarted or replaced, and keeps track of the mending.
--
-- STATE holds `run`, the Redis process last seen; `mend`, a token while the copies need a pass from SQL; and
-- `ready`, once they have had one.
-- ARGV: the token of a pass that has just finished, or ''.
-- Returns the time, the token of the pass that is needed, if any, and the size of each GEO set.

local run = string.match(redis.call('INFO', 'server'), 'run_id:(%x+)')
local last_run, mend = unpack(redis.call('HMGET', STATE, 'run', 'mend'))
if run ~= last_run then
  mend = time[1] .. '.' .. time[2]
  redis.call('HSET', STATE, 'run', run, 'mend', mend)
  begin_epoch(EVENTS, now_ms)
elseif mend == ARGV[1] then
  mend = false
  redis.call('HDEL', STATE, 'mend')
  redis.call('HSET', STATE, 'ready', '1')
end
return { now_us, mend, { redis.call('ZCARD', KEYS[1]), redis.call('ZCARD', KEYS[2]), redis.call('ZCARD', KEYS[3]) } }
