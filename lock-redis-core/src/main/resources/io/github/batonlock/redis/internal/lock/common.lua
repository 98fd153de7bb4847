-- Goes in front of every script. KEYS[1] is the lock.
-- There is no "#!lua" line on purpose: with one, a full server would refuse releases too.

local lock = KEYS[1]

-- Redis does not say which command an ACL refused inside a script, so this does.
local function fail(reply, command)
  error(reply.err .. ' (in ' .. command .. ')', 0)
end

local function call(command, ...)
  local reply = redis.pcall(command, ...)
  if type(reply) == 'table' and reply.err then fail(reply, command) end
  return reply
end

-- The owner id; false if the lock is free; true if it is a key of another type, which counts as held.
local function holder()
  local reply = redis.pcall('GET', lock)
  if type(reply) ~= 'table' then return reply end
  if not string.find(reply.err, 'WRONGTYPE', 1, true) then fail(reply, 'GET') end
  return true
end
