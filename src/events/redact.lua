-- Rewrites a stream a page at a time, with a gap in place of each event that names something. XDEL would leave the
-- bytes in memory, and could remove the last entry, whose id the next one follows on from.
--
-- The copy shows how far the work has got, so a call may be repeated. It replaces the stream with the last page.
-- ARGV: the stream's key; pairs of a field and a value that it must not have. Returns 1 once it is done.

local PAGE = 250
local stream, unwanted = ARGV[1], {}
for at = 2, #ARGV, 2 do
  unwanted[ARGV[at]] = unwanted[ARGV[at]] or {}
  unwanted[ARGV[at]][ARGV[at + 1]] = true
end

local function names_it(data)
  local _, event = pcall(cjson.decode, data)
  for field, values in pairs(unwanted) do
    if type(event) == 'table' and values[event[field]] then
      return true
    end
  end
  return false
end

local last = redis.call('XREVRANGE', EVENTS_COPY, '+', '-', 'COUNT', '1')[1]
local entries = redis.call('XRANGE', stream, last and '(' .. last[1] or '-', '+', 'COUNT', PAGE)
for _, entry in ipairs(entries) do
  -- In the order in which `append` writes them.
  local id, fields, TYPE, DATA = entry[1], entry[2], 2, 6
  if names_it(fields[DATA]) then
    fields[TYPE], fields[DATA] = STREAM_GAP, '{}'
  end
  redis.call('XADD', EVENTS_COPY, id, unpack(fields))
end
if #entries == PAGE then
  return 0
end
if last or #entries > 0 then
  redis.call('RENAME', EVENTS_COPY, stream)
end
return 1
