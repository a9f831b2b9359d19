-- Puts an entry in place, frees its lock and wakes the waiters, if the caller still holds the lock. An invalidation
-- deletes the lock, so a load that began before one cannot store its value after it.
--
-- KEYS: the entry; its lock; the caller's draft of the entry, which has its TTL, or is missing if the load failed.
-- ARGV: the token; a channel and its message.
local held = redis.call('GET', KEYS[2]) == ARGV[1]
if held then
  if redis.call('EXISTS', KEYS[3]) == 1 then
    redis.call('RENAME', KEYS[3], KEYS[1])
  end
  redis.call('UNLINK', KEYS[2])
  redis.call('PUBLISH', ARGV[2], ARGV[3])
end
redis.call('UNLINK', KEYS[3])
return held
