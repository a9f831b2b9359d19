-- Appends events from the change table, each once, however many instances relay it.
--
-- KEYS: the stream; the ids of the changes published lately.
-- ARGV, for each event: the id of its change, its type, its time and its data.

for at = 1, #ARGV, 4 do
  if redis.call('ZADD', KEYS[2], 'NX', ARGV[at], ARGV[at]) == 1 then
    emit(KEYS[1], unpack(ARGV, at + 1, at + 3))
  end
end
redis.call('ZREMRANGEBYRANK', KEYS[2], '0', '-10001')
