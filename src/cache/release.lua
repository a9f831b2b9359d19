-- Stores an entry, frees its lock and wakes the waiters, if the caller still holds the lock. An invalidation deletes
-- the lock, so a load that began before one cannot store its value after it.
--
-- KEYS: the entry; its lock. ARGV: the token; a channel and its message; then the entry and its TTL, if there is one.
if redis.call('GET', KEYS[2]) ~= ARGV[1] then
  return 0
end
if ARGV[4] then
  redis.call('SET', KEYS[1], ARGV[4], 'PX', ARGV[5])
end
redis.call('UNLINK', KEYS[2])
redis.call('PUBLISH', ARGV[2], ARGV[3])
return 1
