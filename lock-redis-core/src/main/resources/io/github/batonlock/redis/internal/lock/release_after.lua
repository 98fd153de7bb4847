-- Makes the owner's lock lapse at the end of its minimum hold, and sees that the queue knows.
-- KEYS     lock, counter, queue, places, holders
-- ARGV[1]  owner id
-- ARGV[2]  the rest of the minimum, in ms
-- Replies  1 if that owner holds the lock, otherwise 0, or UNFINISHED

-- #include common.lua
-- #include grant.lua
-- #include queue.lua
-- #include wake.lua

-- This write comes first so that a replica, whose 0 could be wrong, refuses the script.
call('HDEL', places, UNWANTED)

local owner, rest = ARGV[1], ARGV[2]
local current, shared = holder()
if current == owner then
  call('PEXPIRE', lock, rest)
  wake_first_if_lapsing()
  return 1
end

-- #include hand_over.lua
-- #include holders.lua
-- #include admit.lua

if not read_holders(current, shared) then return UNFINISHED end
if not (may_share() and is_sharer(owner)) then return 0 end
set_end(owner, rest)
let_in()
wake_first_if_due()
return 1
