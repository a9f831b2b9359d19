-- Gives a trait its list of riders back, unless a rider has gained or lost it since that list was read from SQL.
--
-- ARGV: the trait; its entry from before the list was read; the list.

local trait, entry, list = unpack(ARGV)
if redis.call('HGET', TRAITS, trait) == entry then
  if list == '' then
    redis.call('HDEL', TRAITS, trait)
  else
    redis.call('HSET', TRAITS, trait, list)
  end
end
return { now_us, 0 }
