#!lua flags=no-writes
-- Says which commands the caller may not run, without running any.
--
-- ARGV: a JSON list of calls, each a command and its arguments.
-- Returns the commands that the ACL denies, or that the server does not have.
local refused = {}
for _, call in ipairs(cjson.decode(ARGV[1])) do
  local answered, answer = pcall(function() return redis.acl_check_cmd(unpack(call)) end)
  local is_denied = answered and not answer
  -- Any other error means that this server cannot tell, which is no reason to refuse it.
  local is_unknown = not answered and string.find(cjson.encode(answer), 'Invalid command', 1, true)
  if is_denied or is_unknown then
    table.insert(refused, call[1])
  end
end
return refused
