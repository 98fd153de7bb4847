-- The end of an acquire that found the lock busy: it joins the queue, leaves it, or only replies.
-- It needs queue.lua, the arguments that acquire.lua names, and these:
-- current    the value of the lock's key, or true if that is not known
-- shared     whether the name is shared
-- remaining  the ms until a lapse may make room, or -1 for never
-- stricter   whether the holders' limits are all above the caller's

-- Another program's value may be of any size.
local is_id = type(current) == 'string' and #current <= LONGEST_OWNER
  and string.sub(current, 1, #MARKER) ~= MARKER
local named = is_id and current or ''

-- From Redis 7.2, WAIT covers the holder's write only if this script has written after it.
-- Joining the queue is such a write. Every other busy reply goes through here.
local function busy(advice)
  if replicas ~= '0' and call('PEXPIRE', counter, COUNTER_LIFE_MS) == 0 then
    call('SET', counter, '0', 'PX', COUNTER_LIFE_MS)
    call('DEL', counter)
  end
  return {advice, named}
end

if place == 'leave' then
  -- #include wake.lua
  give_up(owner, shared)
  return busy(-1)
end

if not place then return busy(remaining) end

local function join(arrival)
  call('ZADD', queue, 'NX', digits(arrival), owner)
  call('PEXPIRE', queue, place_life)
  call('HSET', places, owner, digits(now() + place_life * 1000) .. ' ' .. place)
  call('PEXPIRE', places, place_life)
end

-- The lock stands idle until a place that polls has found its grant. So such a place is in the queue
-- only while it has waited longer than all others there. If there are none, the lock goes to whoever
-- asks first, and only once in a while may a place that has waited long claim the next turn.
if waited then
  local LONG_WAIT, BETWEEN_CLAIMS, CLAIMED_AT = 100000, 50000, '\1claimed'
  local first, first_arrival = unpack(call('ZRANGE', queue, FIRST, FIRST, 'WITHSCORES'))
  local is_next
  if first then
    is_next = first == owner or now() - waited < tonumber(first_arrival)
  elseif tonumber(waited) >= LONG_WAIT then
    is_next = math.abs(now() - (call('HGET', places, CLAIMED_AT) or 0)) >= BETWEEN_CLAIMS
  end
  -- A user who may not write places just goes on polling.
  if is_next and pcall(join, now() - waited) then
    if not first then call('HSET', places, CLAIMED_AT, digits(now())) end
    return {remaining, named, 'next', stricter and 'stricter' or nil}
  end
  if first or is_next then leave(owner) end
  return busy(remaining)
end

local arrival = now()
if coarse then -- Redis would order the places of one millisecond by their owner ids.
  local last = call('ZRANGE', queue, LAST, LAST, 'WITHSCORES')[2]
  arrival = math.max(arrival, (tonumber(last) or 0) + 1)
end
join(arrival)

-- Only the first place is told when the holder's lease expires, and only when that is soon.
local advice = -1
if remaining >= 0 and remaining < tonumber(place_life) then
  local first = live_place(FIRST, owner)
  if first == owner or first == UNFINISHED then advice = remaining end
end
return {advice, named, stricter and 'stricter' or nil}
