-- Removes the buffer's oldest entries, which SQL now has.
--
-- ARGV: the id just after the last of them; that entry's count of bytes written.

if redis.call('XTRIM', TRAIL, 'MINID', ARGV[1]) > 0 then
  redis.call('HSET', TRAIL_BYTES, 'removed', ARGV[2])
end
return { now_us, 0 }
