-- Reads the counts named in ARGV.

return #ARGV > 0 and redis.call('HMGET', SUPPLY, unpack(ARGV)) or {}
