-- The holders of a shared name. It needs grant.lua.
-- KEYS[5]  a sorted set with three kinds of member, which their scores keep in this order:
--            the marker that is in the lock's key, at 0
--            LIMIT .. owner id, at that holder's limit, if it has one
--            each owner id, at the time when it lapses, in microseconds
-- Everything here is found by rank, so its cost does not grow in step with the holders.

local holders = KEYS[5]
local LIMIT, NO_LIMIT = '\1limit:', 2147483647
local AFTER_LIMITS = '(2147483647'

-- Whether the lock's key exists. The marker is set only if the holders belong to it. A marker that
-- has lost its holders is like a foreign owner: nobody gets in until it lapses.
local taken, marker = false, nil

local function score_at(rank)
  return tonumber(call('ZRANGE', holders, rank, rank, 'WITHSCORES')[2]) or 0
end

-- Makes both keys last as long as the longest holder, or deletes them if there is none.
local function follow_longest()
  local ends = score_at('-1')
  if ends <= NO_LIMIT then
    call('DEL', lock, holders)
    taken, marker = false, nil
    return
  end
  local millis = digits(math.max(1, math.ceil((ends - now()) / 1000)))
  call('PEXPIRE', lock, millis)
  call('PEXPIRE', holders, millis)
end

-- Returns false if none of these owners was a holder.
local function drop(owners)
  local members = {}
  for i, owner in ipairs(owners) do
    members[2 * i - 1], members[2 * i] = owner, LIMIT .. owner
  end
  if call('ZREM', holders, unpack(members)) == 0 then return false end
  follow_longest()
  return true
end

-- Takes the two results of holder(), and drops the holders that have lapsed. The functions below
-- rely on that. Returns false if there may be more to drop, and the script has to be run again.
local function read_holders(current, shared)
  local MOST_AT_ONCE = 100
  taken = current
  if not shared or call('ZRANGE', holders, '0', '0')[1] ~= current then return true end
  marker = current
  local lapsed = call('ZRANGE', holders, AFTER_LIMITS, '(' .. digits(now()),
    'BYSCORE', 'LIMIT', '0', MOST_AT_ONCE)
  if lapsed[1] then drop(lapsed) end
  return #lapsed < MOST_AT_ONCE
end

-- Adding 0 reads the score, and unlike ZSCORE it needs no right that sharing does not need anyway.
local function is_sharer(owner)
  return marker and call('ZADD', holders, 'XX', 'INCR', '0', owner)
end

local function lowest_limit()
  return math.min(score_at('1'), NO_LIMIT)
end

-- The sharing rule: with the newcomer, the holders must be no more than the lowest limit among them.
local function has_room(limit)
  if not marker then return not taken end
  limit = math.min(limit, lowest_limit())
  return limit == NO_LIMIT or score_at(digits(-limit)) <= NO_LIMIT
end

-- The ms until a lapse may make room for a claim with this limit, or -1 for never.
local function time_to_lapse(limit)
  if limit == 1 or not marker then return call('PTTL', lock) end
  local first = call('ZRANGE', holders, AFTER_LIMITS, '+inf', 'BYSCORE', 'LIMIT', '0', '1', 'WITHSCORES')
  return math.ceil((first[2] - now()) / 1000)
end

local function set_end(owner, millis)
  call('ZADD', holders, digits(now() + millis * 1000), owner)
  follow_longest()
end

-- Makes the owner one of the holders, and returns its token. If the name is not shared yet, this
-- starts a new spell of sharing, to which the holders of any earlier marker do not belong.
local function share(owner, millis, limit)
  local token = next_token()
  if not marker then
    -- The set is rarely there. If it is, it may be large, and only UNLINK frees it in the background.
    if type(redis.pcall('UNLINK', holders)) == 'table' then call('DEL', holders) end
    taken, marker = true, MARKER .. token
    call('ZADD', holders, '0', marker)
    call('SET', lock, marker, 'PX', millis)
  end
  if limit < NO_LIMIT then call('ZADD', holders, digits(limit), LIMIT .. owner) end
  set_end(owner, millis)
  return token
end

-- A user who takes only exclusive locks may have no right to ZADD. This one changes nothing.
local function may_share()
  return type(redis.pcall('ZADD', holders, 'XX', '0', '')) ~= 'table'
end
