local function leave_zones(id, status, entry)
  local last, announced = last_and_announced(entry)
  add_supply(last, status, '-1')
  for zone in each(announced) do
    announce(ZONE_EXITED, id, zone)
  end
  redis.call('HDEL', ZONES, id)
end

local function call_if_any(command, key, arguments)
  if #arguments > 0 then
    redis.call(command, key, unpack(arguments))
  end
end

-- Erases riders' positions from every key, and keeps their profiles. The sweep and deletion share it.
-- Returns how many were not offline already.
local function take_offline(ids, records)
  if #ids == 0 then
    return 0
  end
  local seen = redis.call('ZMSCORE', SEEN, unpack(ids))
  local zone_entries = redis.call('HMGET', ZONES, unpack(ids))
  -- Writes are gathered, since one command with many members costs far less than many commands.
  local members_by_status, without_profile, profiles = { {}, {}, {} }, {}, {}
  for i, id in ipairs(ids) do
    if seen[i] then
      local profile = string.sub(records[i], PROFILE_AT)
      local status = string.byte(profile)
      table.insert(members_by_status[status], records[i] .. id)
      if profile == NO_PROFILE then
        table.insert(without_profile, id)
      else
        table.insert(profiles, id)
        table.insert(profiles, NO_FIX .. profile)
      end
      if zone_entries[i] then
        leave_zones(id, status, zone_entries[i])
      end
      announce(RIDER_OFFLINE, id)
    end
  end
  for status, members in ipairs(members_by_status) do
    call_if_any('ZREM', RIDERS_BY_STATUS[status], members)
  end
  call_if_any('HDEL', RECORDS, without_profile)
  call_if_any('HSET', RECORDS, profiles)
  return redis.call('ZREM', SEEN, unpack(ids))
end
