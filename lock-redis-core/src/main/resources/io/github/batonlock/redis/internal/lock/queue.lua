-- The queue of a lock. It needs grant.lua. Redis defines these functions anew on every run, which
-- costs as much as a command, so a script includes them only after its uncontended case.
-- KEYS[3]  the queue: a sorted set of owner ids by time of arrival
-- KEYS[4]  the places: a hash of owner id -> "lapses-at ticket grant-ms channel"
-- The ticket of a place that shares ends in "/limit".

local queue, places = KEYS[3], KEYS[4]
local FIRST, LAST = '0', '-1'
local ASKS_WITHIN_MS = 1000

-- The channel of a place that cannot be told of a grant, and asks for it often instead.
local POLLS = '-'

-- A field of the places that no owner id can be. It counts the grants in a row that nobody wanted.
local UNWANTED = '\1unwanted'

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

-- Drops dead places from one end of the queue, and returns the first live one with its details.
-- A place is dead if it has expired or nobody hears its channel. The caller's is never dead.
-- Returns nil if the queue is empty, and UNFINISHED if this script has dropped enough.
local function live_place(side, caller)
  while drops_left > 0 do
    local owner = call('ZRANGE', queue, side, side)[1]
    if not owner or owner == caller then return owner end
    local lapses_at, ticket, millis, channel =
      string.match(call('HGET', places, owner) or '', '^(%d+) (%S+) (%d+) (.+)$')
    if lapses_at and tonumber(lapses_at) > now() and is_heard(channel) then
      return owner, ticket, millis, channel
    end
    leave(owner)
    drops_left = drops_left - 1
  end
  return UNFINISHED
end

-- Returns false if the message was needed, and refused.
local function tell(channel, message)
  return channel == POLLS or type(redis.pcall('PUBLISH', channel, message)) ~= 'table'
end

local function wake(ticket, channel)
  tell(channel, ticket .. ' 0 0')
end

local function limit_in(ticket)
  return tonumber(string.match(ticket, '/(%d+)$')) or 1
end

-- Tells a place that it is a holder now. If the message is refused or lost, the place finds the
-- grant with its next request. After a refusal its details stay behind, so that it learns that it
-- should poll. Further arguments are fields to delete from the places.
local function announce(owner, channel, message, ...)
  call('ZREM', queue, owner)
  if tell(channel, message) then call('HDEL', places, owner, ...) end
end

-- Makes a place the exclusive holder. One that shares then asks again, to let the others in.
local function hand_over(owner, ticket, millis, channel, ...)
  announce(owner, channel, ticket .. ' ' .. grant(owner, millis) .. ' ' .. millis, ...)
end

local function wake_first()
  local _, ticket, _, channel = live_place(FIRST)
  if ticket then wake(ticket, channel) end
end

-- The first place asks again when the lock is due to lapse, so it has to learn when that is.
-- Its next request tells it. If that would be too late, wake it now.
local function wake_first_if_lapsing()
  local remaining = call('PTTL', lock)
  if remaining < ASKS_WITHIN_MS and remaining ~= -1 then wake_first() end
end

-- Takes a place that does not hold the lock out of the queue. If the name is shared, there may be
-- room for the next one, whose request then lets in all that fit.
local function give_up(owner, shared)
  local was_first = call('ZRANGE', queue, FIRST, FIRST)[1] == owner
  leave(owner)
  if was_first and shared then
    wake_first()
  elseif was_first then
    wake_first_if_lapsing()
  end
end
