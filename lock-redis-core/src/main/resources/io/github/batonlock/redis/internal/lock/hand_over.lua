-- Gives the lock to a place. It needs queue.lua.

-- The ticket of a place that shares ends in "/limit".
local function limit_in(ticket)
  local slash = string.find(ticket, '/', 1, true)
  return slash and tonumber(string.sub(ticket, slash + 1)) or 1
end

-- Tells a place that it is a holder now. If the message is refused or lost, the place finds the
-- grant with its next request. After a refusal its details stay behind, so that it learns that it
-- should poll. Further arguments are fields to delete from the places.
local function announce(owner, channel, message, ...)
  call('ZREM', queue, owner)
  if tell(channel, message) then call('HDEL', places, owner, ...) end
end

-- Makes a place the exclusive holder. One that shares then asks again, to let the others in.
local function hand_over(owner, ticket, millis, channel, ...)
  announce(owner, channel, ticket .. ' ' .. grant(owner, millis) .. ' ' .. millis, ...)
end
