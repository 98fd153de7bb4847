-- Like renew.lua, for a name that is shared.
-- KEYS     lock, counter, queue, places, holders
-- The arguments and replies are those of renew.lua. It may reply UNFINISHED, but not SHARED.

-- #include common.lua
-- #include grant.lua
-- #include holders.lua

-- This write changes nothing. A replica, whose 0 could be wrong, refuses it. A server that is out
-- of memory accepts it, and then the rest of the script too.
call('ZREM', holders, '')

if not read_holders(holder()) then return UNFINISHED end
if not (may_share() and is_sharer(ARGV[1])) then return 0 end
set_end(ARGV[1], ARGV[2])
return 1
