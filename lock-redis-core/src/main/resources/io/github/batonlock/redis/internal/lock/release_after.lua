-- Makes the owner's lock lapse at the end of its minimum hold, and sees that the queue knows.
-- KEYS     lock, counter, queue, places
-- ARGV[1]  owner id
-- ARGV[2]  the rest of the minimum, in ms
-- Replies  1 if that owner holds the lock, otherwise 0

-- #include grant.lua
-- #include queue.lua

-- This write comes first so that a replica, whose 0 could be wrong, refuses the script.
call('HDEL', places, UNWANTED)

if holder() ~= ARGV[1] then return 0 end
call('PEXPIRE', lock, ARGV[2])
wake_first_if_lapsing()
return 1
