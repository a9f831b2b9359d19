-- Takes a slice of silent riders offline.
--
-- ARGV: stale_after; the riders that `find.lua` found. Meanwhile one may have pinged, or another instance swept it.
-- Returns the time, and how many were taken offline.

local ids, records = {}, {}
each_silent({ unpack(ARGV, 2) }, function(id, record)
  table.insert(ids, id)
  table.insert(records, record)
end)
return { now_us, take_offline(ids, records) }
