-- The only GEOSEARCH. ASC is always there and ANY never, or COUNT would not give the nearest.
--
-- ARGV, for each probe: the set's number, lon, lat, the count, and either a radius and '' or a width and a height.

for at = 1, #ARGV, 6 do
  local set, lon, lat, count, size, height = unpack(ARGV, at, at + 5)
  local shape = height == '' and { 'BYRADIUS', size, 'm' } or { 'BYBOX', size, height, 'm' }
  add_riders(redis.call('GEOSEARCH', KEYS[tonumber(set)], 'FROMLONLAT', lon, lat, 'ASC', 'COUNT', count, unpack(shape)))
end
return reply
