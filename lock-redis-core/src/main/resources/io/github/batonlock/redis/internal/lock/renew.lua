-- KEYS     lock
-- ARGV[1]  owner id
-- ARGV[2]  lease in ms
-- Replies  1 if that owner holds the lock, otherwise 0

if holder() == ARGV[1] then return call('PEXPIRE', lock, ARGV[2]) end

-- A demoted master may simply not have the key yet. It gives itself away by refusing a write,
-- even this one, which can change nothing.
local probe = redis.pcall('HDEL', lock, ARGV[1])
if type(probe) == 'table' and string.find(probe.err, 'READONLY', 1, true) then fail(probe, 'HDEL') end
return 0
