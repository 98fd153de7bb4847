-- Gives the lock to an owner, with a fencing token.
-- KEYS[2]  the fencing counter of the lock's slot

local counter = KEYS[2]

-- Lua's own conversion rounds large integers.
local function digits(number)
  return string.format('%.0f', number)
end

-- The server's time in microseconds, and whether it is only known to the millisecond.
local micros, coarse
local function now()
  if micros then return micros end
  local time = redis.pcall('TIME')
  if not time.err then
    micros = time[1] * 1000000 + time[2]
    return micros
  end

  -- Some hosts refuse TIME. A key that expires at a known moment tells the time too, and unlike
  -- PEXPIRETIME that needs neither Redis 7 nor another right. The counter keeps its value.
  local far_ms = 9000000000000
  local last = call('GET', counter)
  call('SET', counter, last or '0', 'PXAT', digits(far_ms))
  micros, coarse = (far_ms - call('PTTL', counter)) * 1000, true
  -- A counter that was lost may have given out any token of this millisecond.
  call('SET', counter, last or digits(micros + 999), 'PX', COUNTER_LIFE_MS)
  return micros
end

-- A token is the greater of the counter plus one and the time. So tokens keep rising if the counter
-- is lost, or if the clock steps back. The counter is written before the lock, because a script
-- that fails halfway keeps its earlier writes.
local function next_token()
  local time = now() -- First, because it may write the counter.
  local token = digits(math.max((tonumber(call('GET', counter)) or 0) + 1, time))
  call('SET', counter, token, 'PX', COUNTER_LIFE_MS)
  return token
end

local function grant(owner, millis)
  local token = next_token()
  call('SET', lock, owner, 'PX', millis)
  return token
end
