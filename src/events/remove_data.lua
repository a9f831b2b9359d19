-- Removes what some order events say. Their entries in the stream then read as gaps.
--
-- ARGV: pairs of a first and a last id in the log.

for at = 1, #ARGV, 2 do
  local count = redis.call('ZCOUNT', ORDER_EVENT_DATA, ARGV[at], ARGV[at + 1])
  if count > 0 then
    -- By rank, since Nearhand's ACL has no other way to remove a range.
    local first = redis.call('ZCOUNT', ORDER_EVENT_DATA, '-inf', '(' .. ARGV[at])
    redis.call('ZREMRANGEBYRANK', ORDER_EVENT_DATA, first, first + count - 1)
  end
end
