-- Says who holds the lock.
-- KEYS     lock
-- Replies  {} if the lock is free, otherwise {owner id, ms left or -1 for no expiry}

local owner = holder()
if not owner then return {} end
if owner == true then owner = '(a key that is not a string)' end
return {owner, call('PTTL', lock)}
