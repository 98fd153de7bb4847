-- Makes the first place ask again before it would by itself. It needs queue.lua.

local ASKS_WITHIN_MS = 1000

local function wake_first()
  local _, ticket, _, channel = live_place(FIRST)
  if ticket then tell(channel, ticket .. ' 0 0') end
end

-- The first place asks again when the lock is due to lapse, so it has to learn when that is.
-- Its next request tells it. If that would be too late, wake it now.
local function wake_first_if_lapsing()
  local remaining = call('PTTL', lock)
  if remaining < ASKS_WITHIN_MS and remaining ~= -1 then wake_first() end
end

-- Takes a place that does not hold the lock out of the queue. If the name is shared, there may be
-- room for the next one, whose request then lets in all that fit.
local function give_up(owner, shared)
  local was_first = call('ZRANGE', queue, FIRST, FIRST)[1] == owner
  leave(owner)
  if was_first and shared then
    wake_first()
  elseif was_first then
    wake_first_if_lapsing()
  end
end
