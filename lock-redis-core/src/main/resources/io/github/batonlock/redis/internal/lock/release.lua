-- If the owner holds the lock, frees it or hands it over. Otherwise takes the owner out of the queue.
-- KEYS     lock, counter, queue, places
-- ARGV[1]  owner id
-- ARGV[2]  only if no caller has worked under that id: after how many unwanted grants in a row
--          every other one goes to the last place instead of the first
-- Replies  1 if that owner held the lock, otherwise 0

local owner, patience = ARGV[1], tonumber(ARGV[2])

-- A server that is out of memory checks only a script's first write, and it accepts DEL and ZREM.
-- So on each path one of those is the first.
local holds = holder() == owner
if holds and not call('ZRANGE', KEYS[3], '0', '0')[1] then
  call('DEL', lock)
  return 1
end

-- #include grant.lua
-- #include queue.lua

if not holds then
  give_up(owner)
  return 0
end
call('ZREM', queue, owner)

local unwanted = patience and (tonumber(call('HGET', places, UNWANTED)) or 0) + 1
local to_last = unwanted and unwanted >= patience and (unwanted - patience) % 2 == 0
local next_owner, ticket, millis, channel = live_place(to_last and LAST or FIRST)

-- A hand-over overwrites the lock without deleting it. A slot that is moving refuses to create keys.
if next_owner == UNFINISHED then
  return UNFINISHED
elseif not next_owner then
  call('DEL', lock)
elseif unwanted then
  -- Before the place is deleted: if that emptied the hash, this would make one with no expiry.
  redis.pcall('HSET', places, UNWANTED, unwanted)
  hand_over(next_owner, ticket, millis, channel)
else
  hand_over(next_owner, ticket, millis, channel, UNWANTED)
end
return 1
