-- Erases a rider's position from every key, and keeps its profile. The sweep and deletion share it.
-- Returns 1, or 0 if it was offline already.
local function take_offline(id, record)
  if redis.call('ZREM', SEEN, id) == 0 then
    return 0
  end
  local profile = string.sub(record, PROFILE_AT)
  local status = string.byte(profile)
  redis.call('ZREM', RIDERS_BY_STATUS[status], record .. id)
  if profile == NO_PROFILE then
    redis.call('HDEL', RECORDS, id)
  else
    redis.call('HSET', RECORDS, id, NO_FIX .. profile)
  end
  local entry = redis.call('HGET', ZONES, id)
  if entry then
    local last, announced = last_and_announced(entry)
    add_supply(last, status, '-1')
    for zone in each(announced) do
      announce(ZONE_EXITED, id, zone)
    end
    redis.call('HDEL', ZONES, id)
  end
  announce(RIDER_OFFLINE, id)
  return 1
end

