-- If the owner is a holder, ends its hold and lets in the waiters that fit. Otherwise takes the
-- owner out of the queue.
-- KEYS     lock, counter, queue, places, holders. The last is left out while the slot is moving.
-- ARGV[1]  owner id
-- ARGV[2]  the channel on which the caller's client listens for grants
-- ARGV[3]  only if no caller has worked under that id: after how many unwanted grants in a row
--          every other one goes to the last place instead of the first
-- Replies  1 if that owner held the lock, otherwise 0, or UNFINISHED or SHARED.
--          Instead of 1 it may reply with a message for the caller's channel, and not publish it.

local value = redis.pcall('GET', KEYS[1])
if value == ARGV[1] then
  -- After an error, the code below meets it again and reports it.
  local head = redis.pcall('ZRANGE', KEYS[3], '0', '0')
  if not (head[1] or head.err) and redis.pcall('DEL', KEYS[1]) == 1 then return 1 end
  -- #include release_shortcut.lua
end

-- #include common.lua

local owner, unwanted_limit = ARGV[1], tonumber(ARGV[3])

-- A server that is out of memory checks only a script's first write, and it accepts DEL and ZREM.
-- So on each path one of those is the first, even if it changes nothing.
local current, shared = holder(value)
local exclusive = current == owner

-- #include grant.lua
-- #include queue.lua

if not (exclusive or shared) then
  -- #include wake.lua
  give_up(owner)
  return 0
end
if not (exclusive or KEYS[5]) then return SHARED end
call('ZREM', queue, '')

local unwanted = unwanted_limit and (tonumber(call('HGET', places, UNWANTED)) or 0) + 1
local to_last = unwanted and unwanted >= unwanted_limit and (unwanted - unwanted_limit) % 2 == 0
local next_owner, ticket, millis, channel = live_place(to_last and LAST or FIRST)
if next_owner == UNFINISHED then return UNFINISHED end

-- #include hand_over.lua

-- A hand-over overwrites the lock without deleting it. A slot that is moving refuses to create keys.
local function release_exclusively()
  if not next_owner then
    call('DEL', lock)
  elseif unwanted then
    -- Before the place is deleted: if that emptied the hash, this would make one with no expiry.
    redis.pcall('HSET', places, UNWANTED, unwanted)
    hand_over(next_owner, ticket, millis, channel)
  else
    hand_over(next_owner, ticket, millis, channel, UNWANTED)
  end
  return 1
end

if exclusive and not (ticket and limit_in(ticket) > 1 and KEYS[5]) then
  return release_exclusively()
end

-- #include wake.lua
-- #include holders.lua
-- #include admit.lua

if exclusive then
  if not may_share() then return release_exclusively() end
  call('DEL', lock)
elseif not read_holders(current, shared) then
  return UNFINISHED
elseif not (marker and drop({owner})) then
  give_up(owner, true)
  return 0
end

if next_owner and (exclusive or may_share()) then
  -- Order yields only in who gets a grant. While the first place has to wait, all do.
  local first_ticket = to_last and select(2, live_place(FIRST)) or ticket
  if has_room(limit_in(first_ticket)) then
    if unwanted then redis.pcall('HSET', places, UNWANTED, unwanted) end
    if not to_last or has_room(limit_in(ticket)) then admit(next_owner, ticket, millis, channel) end
    let_in()
  end
  if not unwanted then call('HDEL', places, UNWANTED) end
  if marker and not keys_end then follow_longest() end
  wake_first_if_due()
else
  follow_longest()
  if next_owner then wake_first() end
end
return 1
