-- Copies profiles from SQL. An older version never overwrites a newer.
--
-- ARGV, for each rider: its id, the packed profile, its dispatch or '', whether it is deleted, and whether it may be
-- forgotten. A profile that says nothing stays for a while to keep older copies out, and goes once its rider is offline.
-- Returns the time, and how many copies were out of date.

local changed = 0
for at = 1, #ARGV, 5 do
  local id, profile, dispatch = unpack(ARGV, at, at + 2)
  local deleted, forgettable = ARGV[at + 3] == '1', ARGV[at + 4] == '1'
  local record = redis.call('HGET', RECORDS, id)
  local fix = record and string.sub(record, 1, FIX_BYTES) or NO_FIX
  local old = record and string.sub(record, PROFILE_AT) or NO_PROFILE
  local status, version = struct.unpack('<BI4', profile)
  local old_status, old_version = struct.unpack('<BI4', old)

  if forgettable and old == NO_PROFILE then
    -- Nothing is left of it, or it has pinged since it was forgotten.
  elseif version > old_version then
    changed = changed + 1
    change_traits(id, old, profile)
    if deleted then
      take_offline({ id }, { fix .. old })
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
  elseif forgettable and version == old_version and fix == NO_FIX then
    redis.call('HDEL', RECORDS, id)
  end
end
save_traits()
return { now_us, changed }
