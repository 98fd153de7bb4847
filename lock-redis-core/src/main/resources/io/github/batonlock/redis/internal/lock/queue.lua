-- Goes in front of the scripts that may grant the lock.
-- KEYS[2]  the fencing counter of the lock's slot
-- KEYS[3]  the queue: a sorted set of owner ids by time of arrival
-- KEYS[4]  the places: a hash of owner id -> "lapses-at ticket grant-ms channel"

local counter, queue, places = KEYS[2], KEYS[3], KEYS[4]
local COUNTER_LIFE_MS = '2592000000' -- 30 days

-- Lua's own conversion rounds large integers.
local function digits(number)
  return string.format('%.0f', number)
end

local micros
local function now()
  if not micros then
    local time = call('TIME')
    micros = time[1] * 1000000 + time[2]
  end
  return micros
end

-- A token is the greater of the counter plus one and the time. So tokens keep rising if the counter
-- is lost, or if the clock steps back. The counter is written before the lock, because a script
-- that fails halfway keeps its earlier writes.
local function grant(owner, millis)
  local token = digits(math.max((tonumber(call('GET', counter)) or 0) + 1, now()))
  call('SET', counter, token, 'PX', COUNTER_LIFE_MS)
  call('SET', lock, owner, 'PX', millis)
  return token
end

local function leave(owner)
  call('ZREM', queue, owner)
  call('HDEL', places, owner)
end

-- Whether the channel has a subscriber. If the ACL forbids asking, assume that it has.
local function is_heard(channel)
  local reply = redis.pcall('PUBSUB', 'NUMSUB', channel)
  return reply.err or reply[2] > 0
end

-- Drops dead waiters from the front, and returns the first live one with its place.
-- A waiter is dead if its place has expired or nobody hears its channel. The caller is never dead.
local function first_waiter(caller)
  while true do
    local owner = call('ZRANGE', queue, '0', '0')[1]
    if not owner or owner == caller then return owner end
    local lapses_at, ticket, millis, channel =
      string.match(call('HGET', places, owner) or '', '^(%d+) (%S+) (%d+) (.+)$')
    if lapses_at and tonumber(lapses_at) > now() and is_heard(channel) then
      return owner, ticket, millis, channel
    end
    leave(owner)
  end
end

-- Makes a waiter the holder, and then tells it. If the message is refused or lost, the waiter finds
-- the grant with its next request.
local function hand_over(owner, ticket, millis, channel)
  local token = grant(owner, millis)
  leave(owner)
  redis.pcall('PUBLISH', channel, ticket .. ' ' .. token .. ' ' .. millis)
end
