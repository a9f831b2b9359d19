-- Stores fixes. The newest wins, and a fix that is sent again changes nothing.
--
-- ARGV: the microseconds for which heartbeats may renew a position; those by which SEEN may lag; whether to return
--       dispatches; `Profiles` from `writer.rs`; a byte for each fix, which is 1 if it
--       may move only a busy rider; packed fixes for the trail; whether busy riders' fixes join them; n rider ids; then
--       for each: the packed fix, lon, lat and its zones. A heartbeat has no lon.
-- Returns the time; then a letter per fix, the dispatches by rider, any riders whose profiles must be copied first, in
-- which case nothing has been stored, and what `buffer_trail` returns.
-- The letters: a applied, s superseded, o outside the service area; and for a heartbeat, k kept alive, i ignored,
-- x the rider is offline.

local ARGV, byte, sub, read = ARGV, string.byte, string.sub, struct.unpack
local renewable_us, grain_us, wants_dispatches = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3] == '1'
local profiles = ARGV[4]
local only_if_busy = ARGV[5]
local has_outsiders = only_if_busy ~= ''
local trail, trails_busy = { ARGV[6] }, ARGV[7] == '1'
local BEFORE_IDS = 7
local n = (#ARGV - BEFORE_IDS) / 5
local records = redis.call('HMGET', RECORDS, unpack(ARGV, BEFORE_IDS + 1, BEFORE_IDS + n))

-- Until a rebuild is over, Redis may have a wrong profile, or none, for a rider who is offline.
local ready, rebuild = unpack(redis.call('HMGET', STATE, 'ready', 'mend'))
if profiles == 'unreachable' then
  -- Pings go on without SQL. The rebuild starts over, so that it reaches these riders before any search does.
  redis.call('HSET', STATE, 'mend', time[1] .. '.' .. time[2])
  redis.call('HDEL', STATE, 'ready')
elseif profiles == 'unchecked' and (rebuild or not ready) then
  local offline = {}
  for i = 1, n do
    if not records[i] or read('<d', records[i], SEEN_AT) == 0 then
      offline[#offline + 1] = ARGV[BEFORE_IDS + i]
    end
  end
  if #offline > 0 then
    return { now_us, { '', {}, offline, { 0, 0 } } }
  end
end

local has_zones = redis.call('EXISTS', ZONES) == 1
local entries = has_zones and redis.call('HMGET', ZONES, unpack(ARGV, BEFORE_IDS + 1, BEFORE_IDS + n)) or {}

local function position_of(fix)
  return sub(fix, POSITION_AT, READINGS_AT - 1)
end

-- By the index of a rider's first fix: its new record, and where in ARGV its position is.
local first_of, latest, moved_to = {}, {}, {}
local outcomes, busy, seen = {}, {}, {}

for i = 1, n do
  local at = BEFORE_IDS + n + 4 * i - 3
  local id, fix = ARGV[BEFORE_IDS + i], ARGV[at]
  local first = first_of[id] or i
  first_of[id] = first
  local record = latest[first] or records[first] or NO_FIX .. NO_PROFILE
  local recorded, arrived = read('<dd', fix)
  local last_recorded, last_arrived = read('<dd', record)
  local status = byte(record, PROFILE_AT)

  if ARGV[at + 1] == '' then
    local alive = math.min(arrived, last_recorded + renewable_us)
    if last_arrived == 0 then
      outcomes[i] = 'x'
    elseif alive <= last_arrived then
      outcomes[i] = 'i'
    else
      outcomes[i] = 'k'
      latest[first] = struct.pack('<dd', last_recorded, alive) .. sub(record, POSITION_AT)
    end
  elseif has_outsiders and byte(only_if_busy, i) == 1 and status ~= BUSY then
    outcomes[i] = 'o'
  elseif recorded == last_recorded and arrived <= last_arrived then
    outcomes[i] = arrived == last_arrived and 'a' or 's'
  -- A stored fix lies in the future only if Redis's clock has stepped back, and must not freeze the rider.
  elseif recorded < last_recorded and last_recorded < now_us + 1e6 then
    outcomes[i] = 's'
  else
    outcomes[i] = 'a'
    latest[first], moved_to[first] = fix .. sub(record, PROFILE_AT), at + 1
    -- Moving a rider in SEEN is a third of a ping's cost, so it is done once a grain. The record has the exact time.
    if arrived - arrived % grain_us ~= last_arrived - last_arrived % grain_us then
      seen[#seen + 1], seen[#seen + 2] = math.floor(arrived / 1e3), id
    end
    if last_arrived == 0 then
      announce(RIDER_ONLINE, id)
    end
    local entry, zones = entries[first] or '', ARGV[at + 3]
    -- A phone that repeats one fix has not given a second opinion.
    if entry ~= zones and (recorded ~= last_recorded or position_of(fix) ~= position_of(record)) then
      entries[first] = track_zones(id, status, entry, zones)
    end
  end
  if status == BUSY then
    if wants_dispatches then
      busy[#busy + 1] = id
    end
    if trails_busy and ARGV[at + 1] ~= '' then
      -- As `trail/fix.rs` packs it, with `needs_order`, since an offer makes a rider busy too.
      trail[#trail + 1] = sub(fix, 1, SEEN_AT - 1) .. position_of(fix) .. string.char(1, #id) .. id
    end
  end
end

-- Writes are gathered, since one command with many members costs far less than many commands.
local leaving, arriving, written, count = {}, {}, {}, 0
for i = 1, n do
  local id, old, new, at = ARGV[BEFORE_IDS + i], records[i], latest[i], moved_to[i]
  if at then
    local status = byte(new, PROFILE_AT)
    if not arriving[status] then
      leaving[status], arriving[status] = {}, {}
    end
    local gone, come = leaving[status], arriving[status]
    local size = #come
    gone[size / 3 + 1] = (old or '') .. id
    come[size + 1], come[size + 2], come[size + 3] = ARGV[at], ARGV[at + 1], new .. id
  elseif new then
    rewrite_member(id, old, new)
  end
  if new then
    written[count + 1], written[count + 2], count = id, new, count + 2
  end
end
for status, come in pairs(arriving) do
  redis.call('GEOADD', RIDERS_BY_STATUS[status], unpack(come))
  redis.call('ZREM', RIDERS_BY_STATUS[status], unpack(leaving[status]))
end
if #seen > 0 then
  redis.call('ZADD', SEEN, unpack(seen))
end
if count > 0 then
  redis.call('HSET', RECORDS, unpack(written))
end

local dispatches = {}
for i, dispatch in ipairs(#busy > 0 and redis.call('HMGET', DISPATCHES, unpack(busy)) or {}) do
  dispatches[2 * i - 1], dispatches[2 * i] = busy[i], dispatch
end
return { now_us, { table.concat(outcomes), dispatches, {}, buffer_trail(table.concat(trail)) } }
