-- Removes the copy of a deleted rider's profile, whose row is gone. If the rider has come back meanwhile, it is left as
-- one about whom nothing has been decided, since a copy with a version would keep out those of a new row.
--
-- ARGV: its id.

local id = ARGV[1]
local record = redis.call('HGET', RECORDS, id)
local fix = record and string.sub(record, 1, FIX_BYTES) or NO_FIX
if fix == NO_FIX then
  redis.call('HDEL', RECORDS, id)
elseif record ~= fix .. NO_PROFILE and string.byte(record, PROFILE_AT) == AVAILABLE then
  rewrite_member(id, record, fix .. NO_PROFILE)
  redis.call('HSET', RECORDS, id, fix .. NO_PROFILE)
end
return { now_us, 0 }
