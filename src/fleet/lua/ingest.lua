-- Stores fixes. The newest wins, and a fix that is sent again changes nothing.
--
-- ARGV: the microseconds for which heartbeats may renew a position; whether to return dispatches; n rider ids;
--       then for each: the packed fix, lon, lat and its zones. A heartbeat has no lon.
-- Returns the time, a letter per fix (applied, superseded, kept alive or ignored), and the dispatches by rider.

local renewable_us, wants_dispatches = tonumber(ARGV[1]), ARGV[2] == '1'
local n = (#ARGV - 2) / 5
local records = redis.call('HMGET', RECORDS, unpack(ARGV, 3, n + 2))
local entries = redis.call('EXISTS', ZONES) == 1 and redis.call('HMGET', ZONES, unpack(ARGV, 3, n + 2)) or {}

-- Writes are gathered, since one command with many members costs far less than many commands.
local positions, seen, written, count = { {}, {}, {} }, {}, {}, 0
local slot_of, entry_of, outcomes, busy = {}, {}, {}, {}
local now = string.format('%d', now_ms)

local function store(id, record, seen_ms)
  if not slot_of[id] then
    count = count + 2
    slot_of[id] = count
  end
  local slot = slot_of[id]
  written[slot - 1], written[slot] = id, record
  seen[slot - 1], seen[slot] = seen_ms, id
end

for i = 1, n do
  local at = n + 4 * i - 1
  local id, fix, lon = ARGV[i + 2], ARGV[at], ARGV[at + 1]
  local record = written[slot_of[id]] or records[i] or NO_FIX .. NO_PROFILE
  local recorded, arrived = struct.unpack('<dd', fix)
  local last_recorded, last_arrived = struct.unpack('<dd', record)
  local status = string.byte(record, FIX_BYTES + 1)

  if lon == '' then
    local alive = math.min(arrived, last_recorded + renewable_us)
    outcomes[i] = last_arrived > 0 and alive > last_arrived and 'k' or 'i'
    if outcomes[i] == 'k' then
      store(id, struct.pack('<dd', last_recorded, alive) .. string.sub(record, 17), math.ceil(alive / 1e3))
    end
  elseif recorded == last_recorded and arrived <= last_arrived then
    outcomes[i] = arrived == last_arrived and 'a' or 's'
  -- A stored fix lies in the future only if Redis's clock has stepped back, and must not freeze the rider.
  elseif recorded < last_recorded and last_recorded < now_us + 1e6 then
    outcomes[i] = 's'
  else
    outcomes[i] = 'a'
    store(id, fix .. string.sub(record, FIX_BYTES + 1), now)
    local set = positions[status]
    local size = #set
    set[size + 1], set[size + 2], set[size + 3] = lon, ARGV[at + 2], id
    if last_arrived == 0 then
      announce('rider.online', id)
    end
    local entry, zones = entry_of[id] or entries[i] or '', ARGV[at + 3]
    -- A phone that repeats one fix has not given a second opinion.
    if entry ~= zones and (recorded ~= last_recorded or string.sub(fix, 17, 24) ~= string.sub(record, 17, 24)) then
      entry_of[id] = track_zones(id, status, entry, zones)
    end
  end
  if wants_dispatches and status == 3 then
    busy[#busy + 1] = id
  end
end

if count > 0 then
  for status, set in ipairs(positions) do
    if #set > 0 then
      redis.call('GEOADD', KEYS[status], unpack(set))
    end
  end
  redis.call('ZADD', SEEN, unpack(seen))
  redis.call('HSET', RECORDS, unpack(written))
end

local dispatches = {}
for i, dispatch in ipairs(#busy > 0 and redis.call('HMGET', DISPATCHES, unpack(busy)) or {}) do
  dispatches[2 * i - 1], dispatches[2 * i] = busy[i], dispatch
end
return { now_us, table.concat(outcomes), dispatches }
