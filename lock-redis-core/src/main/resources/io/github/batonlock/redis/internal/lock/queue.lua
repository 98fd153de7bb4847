-- The queue of a lock. It needs grant.lua. Redis defines a script's functions anew on every run,
-- which costs as much as a command. So a script includes each file only on the path that uses it.
-- KEYS[3]  the queue: a sorted set of owner ids by time of arrival
-- KEYS[4]  the places: a hash of owner id -> "lapses-at ticket grant-ms channel"

local queue, places = KEYS[3], KEYS[4]
local FIRST, LAST = '0', '-1'

-- A killed process can leave any number of places, and a script blocks the whole server.
local drops_left = 100

local function leave(owner)
  call('ZREM', queue, owner)
  call('HDEL', places, owner)
end

-- Whether the channel has a subscriber. If the ACL forbids asking, assume that it has.
local function is_heard(channel)
  if channel == POLLS then return true end
  local reply = redis.pcall('PUBSUB', 'NUMSUB', channel)
  return reply.err or reply[2] > 0
end

-- A place is dead if it has expired or nobody hears its channel.
local function details_if_live(owner)
  local lapses_at, ticket, millis, channel =
    string.match(call('HGET', places, owner) or '', '^(%d+) (%S+) (%d+) (.+)$')
  if lapses_at and tonumber(lapses_at) > now() and is_heard(channel) then
    return ticket, millis, channel
  end
end

-- Drops dead places from one end of the queue, and returns the first live one with its details.
-- The caller's is never dead.
-- Returns nil if the queue is empty, and UNFINISHED if this script has dropped enough.
local function live_place(side, caller)
  while drops_left > 0 do
    local owner = call('ZRANGE', queue, side, side)[1]
    if not owner or owner == caller then return owner end
    local ticket, millis, channel = details_if_live(owner)
    if ticket then return owner, ticket, millis, channel end
    leave(owner)
    drops_left = drops_left - 1
  end
  return UNFINISHED
end

-- Returns false if the message was needed, and refused.
local function tell(channel, message)
  return channel == POLLS or type(redis.pcall('PUBLISH', channel, message)) ~= 'table'
end
