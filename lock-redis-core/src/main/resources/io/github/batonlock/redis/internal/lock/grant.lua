-- Gives the lock to an owner, with a fencing token.
-- KEYS[2]  the fencing counter of the lock's slot

local counter = KEYS[2]
local COUNTER_LIFE_MS = '2592000000' -- 30 days

-- Lua's own conversion rounds large integers.
local function digits(number)
  return string.format('%.0f', number)
end

local micros
local function now()
  if not micros then
    local time = call('TIME')
    micros = time[1] * 1000000 + time[2]
  end
  return micros
end

-- A token is the greater of the counter plus one and the time. So tokens keep rising if the counter
-- is lost, or if the clock steps back. The counter is written before the lock, because a script
-- that fails halfway keeps its earlier writes.
local function grant(owner, millis)
  local token = digits(math.max((tonumber(call('GET', counter)) or 0) + 1, now()))
  call('SET', counter, token, 'PX', COUNTER_LIFE_MS)
  call('SET', lock, owner, 'PX', millis)
  return token
end
