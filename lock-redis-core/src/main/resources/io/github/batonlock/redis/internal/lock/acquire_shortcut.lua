-- Answers the commonest cases of acquire.lua in less time, because it runs before the general code
-- defines its functions. Without this file, the script would give the same replies and store the same.
-- Any other case goes on to the general code. So does any error, which that code then meets and
-- reports. For that, the writes here are the general code's own, in the same order.

local answered, reply = pcall(function()
  local call, KEYS, ARGV = redis.call, KEYS, ARGV

  if not value then
    if call('ZRANGE', KEYS[3], '0', '0')[1] then return end
    -- The lock is free, and nobody waits. The token is the time, unless the counter is ahead.
    -- #include shortcut_time.lua
    if (tonumber(call('GET', KEYS[2])) or 0) >= micros then return end
    call('SET', KEYS[2], time, 'PX', COUNTER_LIFE_MS)
    call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
    return time
  end

  -- Only for a lock that another owner id holds, and a place that is told of its grant.
  local place, place_life = ARGV[4], ARGV[5]
  if not place_life or ARGV[6] or type(value) ~= 'string' then return end
  if value == ARGV[1] or #value > LONGEST_OWNER or string.sub(value, 1, #MARKER) == MARKER then return end

  -- It joins the queue. The holder's lease is not about to end, so it needs no advice.
  local life = tonumber(place_life)
  if call('PTTL', KEYS[1]) < life then return end
  -- #include shortcut_time.lua
  call('ZADD', KEYS[3], 'NX', time, ARGV[1])
  call('PEXPIRE', KEYS[3], place_life)
  call('HSET', KEYS[4], ARGV[1], string.format('%.0f %s', micros + life * 1000, place))
  call('PEXPIRE', KEYS[4], place_life)
  return {-1, value}
end)
if answered and reply then return reply end
