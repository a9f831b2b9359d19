-- Which zones each rider is in.
--
-- A rider's entry in ZONES lists the zones that cover its last fix. While those differ from the zones it has been
-- announced in, the announced ones follow on a second line.

local function set_of(zones)
  local set, size = {}, 0
  for zone in each(zones) do
    set[zone], size = true, size + 1
  end
  return set, size
end

local function last_and_announced(entry)
  local last, announced = string.match(entry, '^(.*)\n(.*)$')
  return last or entry, announced or entry
end

local function add_supply(zones, status, change)
  for zone in each(zones) do
    local field = status .. ':' .. zone
    if redis.call('HINCRBY', SUPPLY, field, change) <= 0 then
      redis.call('HDEL', SUPPLY, field)
    end
  end
end

-- Takes in the zones of a new fix, and returns the rider's new entry. A crossing is announced once two fixes in a
-- row agree on it.
local function track_zones(id, status, entry, current)
  local last, announced = last_and_announced(entry)
  if last ~= current then
    add_supply(last, status, '-1')
    add_supply(current, status, '1')
  end
  local in_last, in_announced = set_of(last), set_of(announced)
  local in_current, current_size = set_of(current)
  local inside, settled = {}, true
  for zone in each(announced) do
    if in_last[zone] or in_current[zone] then
      inside[#inside + 1] = zone
      settled = settled and in_current[zone]
    else
      announce(ZONE_EXITED, id, zone)
    end
  end
  for zone in each(current) do
    if in_last[zone] and not in_announced[zone] then
      inside[#inside + 1] = zone
      announce(ZONE_ENTERED, id, zone)
    end
  end
  entry = settled and #inside == current_size and current or current .. '\n' .. table.concat(inside, ',')
  if entry == '' then
    redis.call('HDEL', ZONES, id)
  else
    redis.call('HSET', ZONES, id, entry)
  end
  return entry
end

