-- KEYS     lock, counter, queue, places
-- ARGV[1]  owner id: the holder's, or that of a waiter who gives up
-- Replies  1 if that owner held the lock, otherwise 0

local owner = ARGV[1]

-- The first write must be one that a full server accepts; after it, a script may write freely.
call('ZREM', queue, owner)

if holder() ~= owner then
  call('HDEL', places, owner)
  return 0
end

-- The lock is overwritten, not deleted first: a slot that is moving refuses to make a key anew.
local first, ticket, millis, channel = first_waiter()
if first then hand_over(first, ticket, millis, channel) else call('DEL', lock) end
return 1
