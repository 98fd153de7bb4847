-- KEYS     lock, counter, queue, places
-- ARGV[1]  owner id: the holder's, or that of a waiter who gives up
-- Replies  1 if that owner held the lock, otherwise 0

local owner = ARGV[1]

if holder() ~= owner then
  leave(owner)
  return 0
end

-- The first write must be one that a full server accepts; after it, a script may write freely.
call('DEL', lock)
local first, ticket, millis, channel = first_waiter()
if first then hand_over(first, ticket, millis, channel) end
return 1
