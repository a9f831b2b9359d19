-- What every fleet script can use, after the constants from `scripts.rs`.
--
-- A record is a fix followed by a profile, as `record.rs` lays them out. A rider who is online is in the GEO set of its
-- status, as its record followed by its id.

local time = redis.call('TIME')
local now_us = time[1] * 1e6 + time[2]
local now_ms = math.floor(now_us / 1e3)

-- The names in a comma-separated list.
local function each(names)
  return string.gmatch(names, '[^,]+')
end

local function geo_set_of(record)
  return RIDERS_BY_STATUS[string.byte(record, PROFILE_AT)]
end

-- A record's longitude and latitude, as `Position::for_redis` gives them.
local function coordinates_of(record)
  local lat_e7, lon_e7 = struct.unpack('<i4i4', record, POSITION_AT)
  local lon, lat = lon_e7 / 1e7, lat_e7 / 1e7
  return lon >= 180 and -180 or lon, math.max(-MAX_FINDABLE_LATITUDE, math.min(lat, MAX_FINDABLE_LATITUDE))
end

-- Gives a rider who is online a new record, in the place that it has.
local function rewrite_member(id, old, new)
  if redis.call('ZREM', geo_set_of(old), old .. id) == 1 then
    local lon, lat = coordinates_of(new)
    redis.call('GEOADD', geo_set_of(new), lon, lat, new .. id)
  end
end

local function announce(type, id, zone)
  emit(RIDER_EVENTS, type, now_ms, cjson.encode({ rider_id = id, zone_id = zone }))
end

