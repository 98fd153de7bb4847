-- Lets waiters in beside other holders. It needs queue.lua, wake.lua, hand_over.lua and holders.lua.

-- How many places one script lets in. If more fit, the next is woken, and its request goes on.
local MOST_ADMITTED = 32
local admitted = 0

local function admit(owner, ticket, millis, channel)
  admitted = admitted + 1
  local limit = limit_in(ticket)
  if limit > 1 then
    local token = share(owner, millis, limit)
    announce(owner, channel, ticket .. ' ' .. token .. ' ' .. millis .. ' shared')
    return
  end
  if marker then call('DEL', holders) end -- It has nothing left but the marker.
  taken, marker = owner, nil
  hand_over(owner, ticket, millis, channel)
end

-- Lets in the places at the front that fit, up to that of the caller. Returns the owner of the first
-- place then, or nil if there is none, or false if there is no room for anyone. It may be UNFINISHED.
local function let_in(caller)
  while has_room(NO_LIMIT) do
    if admitted == MOST_ADMITTED then return UNFINISHED end
    local owner, ticket, millis, channel = live_place(FIRST, caller)
    if not ticket or not has_room(limit_in(ticket)) then return owner end
    admit(owner, ticket, millis, channel)
  end
  return false
end

-- Any change to the holders can put another of them in the first place's way. So it is woken if its
-- next request would come too late, or if it has only the size of the batch to wait for.
local function wake_first_if_due()
  if admitted == MOST_ADMITTED then return wake_first() end
  if not marker or time_to_lapse(NO_LIMIT) >= ASKS_WITHIN_MS then return end
  local _, ticket = live_place(FIRST)
  if ticket and time_to_lapse(limit_in(ticket)) < ASKS_WITHIN_MS then wake_first() end
end
