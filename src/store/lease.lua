-- Sets how long a lease has left, if the caller still holds it. Zero releases it.
--
-- KEYS: the lease. ARGV: the caller's token; milliseconds.
return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2]) or 0
