-- Like acquire.lua, for one of several holders. It first lets in the places ahead that fit.
-- KEYS     lock, counter, queue, places, holders
-- ARGV[1]  the most holders that the caller tolerates, itself included: 2 or more
-- The other arguments are those of acquire.lua, each one later. The replies are the same.

-- #include common.lua
-- #include grant.lua
-- #include queue.lua
-- #include wake.lua
-- #include hand_over.lua
-- #include holders.lua
-- #include admit.lua

local limit, owner, lease, replicas, place, place_life, waited = unpack(ARGV)
limit = tonumber(limit)

local current, shared = holder()
if not read_holders(current, shared) then return UNFINISHED end

-- The caller is the exclusive holder if a script that cannot share has handed the lock to it.
if current == owner or is_sharer(owner) then
  local token = share(owner, lease, limit)
  if current == owner then
    let_in()
    wake_first_if_due()
  end
  return call('HDEL', places, owner) == 1 and {token, 'untold'} or token
end

local first = let_in(owner)
if first == UNFINISHED then return UNFINISHED end

if (first == nil or first == owner) and has_room(limit) then
  local token = share(owner, lease, limit)
  if first then
    leave(owner)
    let_in()
    wake_first_if_due()
  end
  return token
end
if admitted > 0 then wake_first_if_due() end

current, shared = taken, marker
local remaining = time_to_lapse(limit)
local stricter = marker and limit < lowest

-- #include busy.lua
