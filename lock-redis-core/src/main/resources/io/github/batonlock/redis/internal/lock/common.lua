-- What the general code of the scripts has in common.

local lock = KEYS[1]

-- Stands for the owner id of a key that another program has given another type.
local NOT_A_STRING = '(a key that is not a string)'

-- Two replies that ask for another run. After UNFINISHED, the script has done its share of tidying
-- up, and nothing for the caller. After SHARED, it has done nothing, and needs the holders' key.
local UNFINISHED, SHARED = -3, -4

-- Redis does not say which command an ACL refused inside a script, so add its name.
local function fail(reply, command)
  error(reply.err .. ' (in ' .. command .. ')', 0)
end

local function call(command, ...)
  local reply = redis.pcall(command, ...)
  if type(reply) == 'table' and reply.err then fail(reply, command) end
  return reply
end

-- Returns the holder's owner id, or false if the lock is free, and whether that id is a marker.
-- Returns true for a key that is not a string, which counts as held.
-- A script that has read the key already passes the reply.
local function holder(reply)
  if reply == nil then reply = redis.pcall('GET', lock) end
  if type(reply) ~= 'table' then return reply, reply and string.sub(reply, 1, #MARKER) == MARKER end
  if not string.find(reply.err, 'WRONGTYPE', 1, true) then fail(reply, 'GET') end
  return true
end
