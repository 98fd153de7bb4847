-- Extends the lease if the owner holds the lock.
-- KEYS     lock
-- ARGV[1]  owner id
-- ARGV[2]  lease in ms
-- Replies  1 if that owner holds the lock, otherwise 0. SHARED calls for renew_shared.lua.

-- #include common.lua

local current, shared = holder()
if current == ARGV[1] then return call('PEXPIRE', lock, ARGV[2]) end
if shared then return SHARED end

-- A master that has become a replica may not have the key yet, so its 0 could be wrong.
-- To find out, try a write that changes nothing: a replica refuses it with READONLY.
local probe = redis.pcall('HDEL', lock, ARGV[1])
if type(probe) == 'table' and string.find(probe.err, 'READONLY', 1, true) then fail(probe, 'HDEL') end
return 0
