-- Counts the members of tiles, each in logarithmic time.
--
-- ARGV, for each tile: the set's number, and its first and last score.

local counts = {}
for at = 1, #ARGV, 3 do
  counts[#counts + 1] = redis.call('ZCOUNT', KEYS[tonumber(ARGV[at])], ARGV[at + 1], ARGV[at + 2])
end
return counts
