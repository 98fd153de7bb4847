-- Goes in front of every script. KEYS[1] is the lock.
-- There is no "#!lua" line on purpose. With one, a server out of memory would refuse releases.

local lock = KEYS[1]

-- While a name is shared, its key holds a marker that starts with this, and holders.lua has the rest.
local MARKER = '\1shared:'

local LONGEST_OWNER = 255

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
local function holder()
  local reply = redis.pcall('GET', lock)
  if type(reply) ~= 'table' then return reply, reply and string.sub(reply, 1, #MARKER) == MARKER end
  if not string.find(reply.err, 'WRONGTYPE', 1, true) then fail(reply, 'GET') end
  return true
end
