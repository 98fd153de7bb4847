-- Lets waiters in beside other holders. It needs queue.lua and holders.lua.

-- How many places one script lets in. If more fit, the next is woken, and its request goes on.
local admissions_left = 32
local any_admitted = false

local function admit(owner, ticket, millis, channel)
  admissions_left, any_admitted = admissions_left - 1, true
  local limit = limit_in(ticket)
  if limit == 1 then
    hand_over(owner, ticket, millis, channel)
    taken = true
  else
    local token = share(owner, millis, limit)
    announce(owner, channel, ticket .. ' ' .. token .. ' ' .. millis .. ' shared')
  end
end

-- Lets in the places at the front that fit, up to that of the caller. Returns what live_place says
-- of the one at which it stopped.
local function let_in(caller)
  while true do
    local owner, ticket, millis, channel = live_place(FIRST, caller)
    if not ticket or admissions_left == 0 or not has_room(limit_in(ticket)) then
      return owner, ticket, millis, channel
    end
    admit(owner, ticket, millis, channel)
  end
end

-- Takes the results of live_place for the first place. Any change to the holders can put another
-- of them in that place's way, so it is woken if its next request would come too late.
local function wake_if_due(_, ticket, _, channel)
  if not ticket or not marker then return end
  local limit = limit_in(ticket)
  if has_room(limit) or time_to_lapse(limit) < ASKS_WITHIN_MS then wake(ticket, channel) end
end
