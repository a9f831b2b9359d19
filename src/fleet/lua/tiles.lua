-- Reads whole tiles. A tile is a range of scores, so this touches its members and no others.
--
-- ARGV, for each tile: the set's number, and its first and last score.

for at = 1, #ARGV, 3 do
  add_riders(redis.call('ZRANGE', KEYS[tonumber(ARGV[at])], ARGV[at + 1], ARGV[at + 2], 'BYSCORE'))
end
return reply
