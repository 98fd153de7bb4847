-- Takes the lock exclusively if it is free and no live place is ahead. Otherwise it can join or
-- leave the queue.
-- If the caller holds the lock already, it gets a new token and a full lease.
-- KEYS     lock, counter, queue, places
-- ARGV[1]  owner id
-- ARGV[2]  lease in ms
-- ARGV[3]  how many replicas the WAIT after this script asks for, or 0
-- ARGV[4]  to wait in the queue: "ticket grant-ms channel". To leave it: "leave".
-- ARGV[5]  only to wait in the queue: how long the place is kept, in ms
-- ARGV[6]  only for a place that polls: how long it has waited, in microseconds
-- Replies  the fencing token, as a string, if granted.
--          {token, "untold"} if the lock had been handed over, and that could not be published.
--          {ms, holder, notes...} if busy. It should ask again after that time; -1 is no advice.
--          The holder is an owner id, or "" if there is no one id to give. The note "next" says
--          that a place that polls is in the queue, and "stricter" that the name is shared by
--          holders whose limits are all above the caller's.
--          UNFINISHED.

local value = redis.pcall('GET', KEYS[1])

-- #include acquire_shortcut.lua
-- #include common.lua
-- #include grant.lua

local owner, lease, replicas, place, place_life, waited = unpack(ARGV)

local current, shared = holder(value)
if current == owner then
  local token = grant(owner, lease)
  return call('HDEL', KEYS[4], owner) == 1 and {token, 'untold'} or token
end

-- #include queue.lua

if not current then
  local first, ticket, millis, channel = live_place(FIRST, owner)
  if not first then return grant(owner, lease) end
  if first == UNFINISHED then return UNFINISHED end
  if first == owner then
    local token = grant(owner, lease)
    leave(owner)
    return token
  end
  -- #include hand_over.lua
  hand_over(first, ticket, millis, channel)
  current = first
end

local remaining, stricter = call('PTTL', lock), shared

-- #include busy.lua
