-- The holders of a shared name. It needs grant.lua.
-- KEYS[5]  a sorted set with three kinds of member, which their scores keep in this order:
--            the marker that is in the lock's key, at 0
--            LIMIT .. owner id, at that holder's limit, if it has one
--            each owner id, at the time when it lapses, in microseconds
-- Everything here is found by rank, so its cost does not grow in step with the holders.

local holders = KEYS[5]
local LIMIT, NO_LIMIT, AFTER_LIMITS = '\1limit:', 2147483647, '(2147483647'

-- False if the lock's key does not exist, and the owner id if it has one. The marker is set only if
-- the holders belong to it. A marker that has lost its holders is like a foreign owner: nobody gets
-- in until it lapses.
local taken, marker = false, nil

-- What this script knows of the set, to save reading it again. No holder lapses before first_end.
-- The lowest limit, and the end at which the keys expire, are nil if they have to be read.
local first_end, lowest, keys_end = math.huge, NO_LIMIT, nil

-- Nil if the set is not that large.
local function score_at(rank)
  return tonumber(call('ZRANGE', holders, rank, rank, 'WITHSCORES')[2])
end

-- Makes both keys last as long as the longest holder, or deletes them if there is none.
local function follow_longest()
  keys_end = score_at('-1')
  if keys_end <= NO_LIMIT then
    call('DEL', lock, holders)
    taken, marker = false, nil
    return
  end
  local millis = digits(math.max(1, math.ceil((keys_end - now()) / 1000)))
  call('PEXPIRE', lock, millis)
  call('PEXPIRE', holders, millis)
end

-- Returns false if none of these owners was a holder. Otherwise follow_longest has to come later.
local function drop(owners)
  local members = {}
  for i, owner in ipairs(owners) do
    members[2 * i - 1], members[2 * i] = owner, LIMIT .. owner
  end
  local removed = call('ZREM', holders, unpack(members))
  if removed > #owners then lowest = nil end
  keys_end = nil
  return removed > 0
end

-- Takes the two results of holder(), and drops the holders that have lapsed. The functions below
-- rely on that. Returns false if it has dropped its share, and the script has to be run again.
local function read_holders(current, shared, dropped_some)
  local head = shared and call('ZRANGE', holders, '0', '1', 'WITHSCORES')
  taken = current
  if not head or head[1] ~= current or not head[4] then return true end
  marker, first_end = current, tonumber(head[4])
  lowest = math.min(first_end, NO_LIMIT)
  if lowest < NO_LIMIT then
    first_end = tonumber(
      call('ZRANGE', holders, AFTER_LIMITS, '+inf', 'BYSCORE', 'LIMIT', '0', '1', 'WITHSCORES')[2])
  end
  if first_end >= now() then return true end
  if dropped_some then return false end
  drop(call('ZRANGE', holders, AFTER_LIMITS, '(' .. digits(now()), 'BYSCORE', 'LIMIT', '0', '100'))
  follow_longest()
  keys_end = nil
  return not marker or read_holders(current, shared, true)
end

-- Adding 0 reads the score, and unlike ZSCORE it needs no right that sharing does not need anyway.
local function is_sharer(owner)
  return marker and call('ZADD', holders, 'XX', 'INCR', '0', owner)
end

-- A user who takes only exclusive locks may have no right to ZADD. This one changes nothing.
local function may_share()
  return type(redis.pcall('ZADD', holders, 'XX', '0', '')) ~= 'table'
end

-- The sharing rule: with the newcomer, the holders must be no more than the lowest limit among them.
local function has_room(limit)
  if not marker then return not taken end
  lowest = lowest or math.min(score_at('1') or NO_LIMIT, NO_LIMIT)
  limit = math.min(limit, lowest)
  return limit == NO_LIMIT or (score_at(digits(-limit)) or 0) <= NO_LIMIT
end

-- The ms before which no lapse makes room for a claim with this limit, or -1 for never.
local function time_to_lapse(limit)
  if limit == 1 or not marker then return call('PTTL', lock) end
  return math.ceil((first_end - now()) / 1000)
end

-- Makes the owner one of the holders for that long. Without a limit, it keeps the one that it has.
local function set_end(owner, millis, limit)
  local ends = now() + millis * 1000
  if limit and limit < NO_LIMIT then
    call('ZADD', holders, digits(ends), owner, digits(limit), LIMIT .. owner)
    lowest = lowest and math.min(lowest, limit)
  else
    call('ZADD', holders, digits(ends), owner)
  end
  first_end = math.min(first_end, ends)
  if not keys_end or ends > keys_end then follow_longest() end
end

-- Makes the owner one of the holders, and returns its token. If the name is not shared yet, this
-- starts a new spell of sharing, to which the holders of any earlier marker do not belong.
local function share(owner, millis, limit)
  local token = next_token()
  if not marker then
    -- The set is rarely there. If it is, it may be large, and only UNLINK frees it in the background.
    if type(redis.pcall('UNLINK', holders)) == 'table' then call('DEL', holders) end
    taken, marker = true, MARKER .. token
    first_end, lowest, keys_end = math.huge, NO_LIMIT, now() + millis * 1000
    call('ZADD', holders, '0', marker)
    call('PEXPIRE', holders, millis)
    call('SET', lock, marker, 'PX', millis)
  end
  set_end(owner, millis, limit)
  return token
end
