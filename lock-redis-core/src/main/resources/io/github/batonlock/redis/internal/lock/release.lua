-- Takes the owner out of the queue. If it holds the lock, frees the lock or hands it to a waiter.
-- KEYS     lock, counter, queue, places
-- ARGV[1]  owner id: the holder's, or that of a waiter who gives up
-- Replies  1 if that owner held the lock, otherwise 0

local owner = ARGV[1]

-- A server that is out of memory checks only a script's first write. It accepts ZREM, so that is first.
call('ZREM', queue, owner)

if holder() ~= owner then
  call('HDEL', places, owner)
  return 0
end

-- A hand-over overwrites the lock without deleting it. A slot that is moving refuses to create keys.
local first, ticket, millis, channel = first_waiter()
if first then hand_over(first, ticket, millis, channel) else call('DEL', lock) end
return 1
