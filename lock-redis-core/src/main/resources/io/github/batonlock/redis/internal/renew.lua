-- KEYS     lock
-- ARGV[1]  owner id
-- ARGV[2]  lease in ms
-- Replies  1 if that owner holds the lock, otherwise 0

if holder() ~= ARGV[1] then return 0 end
return call('PEXPIRE', lock, ARGV[2])
