-- Copies profiles from SQL. An older version never overwrites a newer.
--
-- ARGV, for each rider: its id, the packed profile, its dispatch or '', and '', 'deleted' or 'forgotten'.
-- A deleted rider's profile stays for a while to keep older copies out, and is then forgotten.
-- Returns how many copies were out of date.

local changed = 0
for at = 1, #ARGV, 4 do
  local id, profile, dispatch, fate = unpack(ARGV, at, at + 3)
  local record = redis.call('HGET', RECORDS, id)
  local fix = record and string.sub(record, 1, FIX_BYTES) or NO_FIX
  local old = record and string.sub(record, FIX_BYTES + 1) or NO_PROFILE
  local status, version = struct.unpack('<BI4', profile)
  local old_status, old_version = struct.unpack('<BI4', old)

  if fate == 'forgotten' and old == NO_PROFILE then
    -- Nothing is left of it, or it is back as a new rider.
  elseif version > old_version then
    changed = changed + 1
    change_traits(id, old, profile)
    if fate ~= '' then
      take_offline(id, fix .. old)
      fix = NO_FIX
    elseif fix ~= NO_FIX then
      rewrite_member(id, record, fix .. profile)
      local zones = last_and_announced(redis.call('HGET', ZONES, id) or '')
      add_supply(zones, old_status, '-1')
      add_supply(zones, status, '1')
    end
    redis.call('HSET', RECORDS, id, fix .. profile)
    if dispatch == '' then
      redis.call('HDEL', DISPATCHES, id)
    else
      redis.call('HSET', DISPATCHES, id, dispatch)
    end
  elseif fate == 'forgotten' and version == old_version and fix == NO_FIX then
    redis.call('HDEL', RECORDS, id)
  end
end
save_traits()
return changed
