-- Stores fixes. The newest wins, and a fix that is sent again changes nothing.
--
-- ARGV: the microseconds for which heartbeats may renew a position; those by which SEEN may lag; whether to return
--       dispatches; `Profiles` from `writer.rs`; a byte for each fix, which is 1 if it may move only a busy rider;
--       packed fixes for the trail; the head of each fix as a trail packs it, if busy riders' fixes join them; n.
--       Then come n rider ids, n packed fixes, n longitudes and n latitudes, which are empty for a heartbeat, and
--       n lists of zones, unless all are empty.
-- Returns the time; then a letter per fix, the dispatches by rider, any riders whose profiles must be copied first, in
-- which case nothing has been stored, and what `buffer_trail` returns.
-- The letters: a applied, s superseded, o outside the service area; and for a heartbeat, k kept alive, i ignored,
-- x the rider is offline.

local ARGV, byte, sub, read = ARGV, string.byte, string.sub, struct.unpack
local renewable_us, grain_us, wants_dispatches = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3] == '1'
local profiles = ARGV[4]
local only_if_busy = ARGV[5]
local has_outsiders = only_if_busy ~= ''
local trail, trail_heads = { ARGV[6] }, ARGV[7]
local n = tonumber(ARGV[8])
local head_bytes = #trail_heads / n
local BEFORE_IDS = 8
local before_fixes, before_lons, before_lats = BEFORE_IDS + n, BEFORE_IDS + 2 * n, BEFORE_IDS + 3 * n
local before_zones = BEFORE_IDS + 4 * n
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

-- Writes are gathered, since one command with many members costs far less than many commands.
local moves_by_status, written, seen = {}, {}, {}

local function gather_move(status, old_member, new_member, lon, lat)
  local moves = moves_by_status[status]
  if not moves then
    moves = { count = 0, leaving = {}, arriving = {} }
    moves_by_status[status] = moves
  end
  local count = moves.count
  -- Of a rider's fixes in a row, only the last need arrive.
  if moves.arriving[3 * count] ~= old_member then
    count = count + 1
    moves.count, moves.leaving[count] = count, old_member
  end
  moves.arriving[3 * count - 2] = lon
  moves.arriving[3 * count - 1] = lat
  moves.arriving[3 * count] = new_member
end

-- A member may both arrive and leave, if its rider moved twice.
local function write_moves()
  for status, moves in pairs(moves_by_status) do
    redis.call('GEOADD', RIDERS_BY_STATUS[status], unpack(moves.arriving))
    redis.call('ZREM', RIDERS_BY_STATUS[status], unpack(moves.leaving))
  end
  moves_by_status = {}
end

-- By rider, what earlier fixes in this call have made of its record and of its entry in ZONES.
local new_records, new_entries = {}, {}
local outcomes, busy, written_size = {}, {}, 0

for i = 1, n do
  local id, fix, lon = ARGV[BEFORE_IDS + i], ARGV[before_fixes + i], ARGV[before_lons + i]
  local is_heartbeat = lon == ''
  local record = new_records[id] or records[i] or NO_FIX .. NO_PROFILE
  local recorded, arrived = read('<dd', fix)
  local last_recorded, last_arrived = read('<dd', record)
  local status = byte(record, PROFILE_AT)
  local new_record

  if is_heartbeat then
    local alive = math.min(arrived, last_recorded + renewable_us)
    if last_arrived == 0 then
      outcomes[i] = 'x'
    elseif alive <= last_arrived then
      outcomes[i] = 'i'
    else
      outcomes[i] = 'k'
      new_record = struct.pack('<dd', last_recorded, alive) .. sub(record, POSITION_AT)
      if new_records[id] then
        write_moves()
      end
      rewrite_member(id, record, new_record)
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
    new_record = fix .. sub(record, PROFILE_AT)
    gather_move(status, record .. id, new_record .. id, lon, ARGV[before_lats + i])
    -- Moving a rider in SEEN is a third of a ping's cost, so it is done once a grain. The record has the exact time.
    if arrived - arrived % grain_us ~= last_arrived - last_arrived % grain_us then
      seen[#seen + 1], seen[#seen + 2] = math.floor(arrived / 1e3), id
    end
    if last_arrived == 0 then
      announce(RIDER_ONLINE, id)
    end
    local entry, zones = new_entries[id] or entries[i] or '', ARGV[before_zones + i] or ''
    -- A phone that repeats one fix has not given a second opinion.
    if entry ~= zones and (recorded ~= last_recorded or position_of(fix) ~= position_of(record)) then
      new_entries[id] = track_zones(id, status, entry, zones)
    end
  end

  if new_record then
    new_records[id] = new_record
    written[written_size + 1] = id
    written[written_size + 2] = new_record
    written_size = written_size + 2
  end
  if status == BUSY then
    if wants_dispatches then
      busy[#busy + 1] = id
    end
    if head_bytes > 0 and not is_heartbeat then
      trail[#trail + 1] = sub(trail_heads, (i - 1) * head_bytes + 1, i * head_bytes) .. string.char(#id) .. id
    end
  end
end

write_moves()
if #seen > 0 then
  redis.call('ZADD', SEEN, unpack(seen))
end
if written_size > 0 then
  redis.call('HSET', RECORDS, unpack(written))
end

local dispatches = {}
for i, dispatch in ipairs(#busy > 0 and redis.call('HMGET', DISPATCHES, unpack(busy)) or {}) do
  dispatches[2 * i - 1], dispatches[2 * i] = busy[i], dispatch
end
return { now_us, { table.concat(outcomes), dispatches, {}, buffer_trail(table.concat(trail)) } }
