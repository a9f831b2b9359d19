-- Notices that Redis has been emptied, restarted or replaced, or is ahead of a restored database, and keeps track of
-- the rebuild.
--
-- STATE holds `run`, the Redis process last seen; `generation` and `schema`, the database's; `since`,
-- when the last rebuild began;
-- `mend`, a token while that is under way; and `ready`, once it has reached every rider who is online.
-- ARGV: the database's generation and schema; whether the caller has been out of touch; any step that it has done, and
-- its token.
-- Returns the time; then any rebuild's token, whether reads can be served, `since`, and the size of each GEO set.

local generation, schema, was_interrupted = tonumber(ARGV[1]), ARGV[2], ARGV[3] == '1'
local done_step, done_token = ARGV[4], ARGV[5]
local last_run, last_generation, last_schema, since, token, ready =
  unpack(redis.call('HMGET', STATE, 'run', 'generation', 'schema', 'since', 'mend', 'ready'))
last_generation = tonumber(last_generation or 0)

if last_run and last_generation < generation then
  redis.call('UNLINK', unpack(KEYS))
  last_run = false
end

local function info_field(section, name)
  local info = redis.pcall('INFO', section)
  return type(info) == 'string' and string.match(info, name .. ':(%w+)')
end

-- Some hosts hide both ids. Any interruption may then have been a failover.
local run = info_field('server', 'run_id') or info_field('replication', 'master_replid')
local may_have_lost_writes = (run or 'unknown') ~= last_run or (was_interrupted and not run)

-- A migration may have changed riders' rows, so their copies are made again. No event has been lost by that.
if may_have_lost_writes or schema ~= last_schema then
  token, ready, since = time[1] .. '.' .. time[2], false, now_ms
  redis.call('HSET', STATE, 'run', run or 'unknown', 'generation', math.max(generation, last_generation),
    'schema', schema, 'since', since, 'mend', token)
  redis.call('HDEL', STATE, 'ready')
  if may_have_lost_writes then
    begin_epoch(now_ms)
  end
elseif token and token == done_token then
  ready = true
  redis.call('HSET', STATE, 'ready', '1')
  if done_step == 'copy_all' then
    token = false
    redis.call('HDEL', STATE, 'mend')
  end
end

local online = {}
for status, set in ipairs(RIDERS_BY_STATUS) do
  online[status] = redis.call('ZCARD', set)
end
return { now_us, { token, ready and 1 or 0, tonumber(since or 0), online } }
