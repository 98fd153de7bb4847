-- Says who holds the lock. If the name is shared, that is the holder with the longest left.
-- KEYS     lock. After SHARED: lock, counter, queue, places, holders
-- Replies  {} if the lock is free, otherwise {owner id, ms left or -1 for no expiry}, or SHARED

-- #include common.lua

local owner, shared = holder()
if not owner then return {} end
if owner == true then owner = NOT_A_STRING end
if shared then
  local holders = KEYS[5]
  if not holders then return SHARED end
  if call('ZRANGE', holders, '0', '0')[1] == owner then
    owner = call('ZRANGE', holders, '-1', '-1')[1]
  end
end
return {owner, call('PTTL', lock)}
