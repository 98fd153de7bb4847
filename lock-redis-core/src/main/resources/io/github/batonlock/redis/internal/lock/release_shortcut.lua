-- Is to release.lua what acquire_shortcut.lua is to acquire.lua, with one difference: a grant for
-- the caller's own channel goes in the reply. That saves Redis a write, and the client a wake-up.
-- It needs an exclusive holder as the caller, and the head of the queue.

local answered, reply = pcall(function()
  local call, KEYS, ARGV = redis.call, KEYS, ARGV

  -- Only for an ordinary release, and a first place that is live, listens and does not share.
  local first = head[1]
  if ARGV[3] or not first then return end
  local lapses_at, ticket, millis, channel =
    string.match(call('HGET', KEYS[4], first) or '', '^(%d+) ([^%s/]+) (%d+) (.+)$')
  if not ticket or channel == POLLS or call('PUBSUB', 'NUMSUB', channel)[2] == 0 then return end
  -- #include shortcut_time.lua
  if tonumber(lapses_at) <= micros or (tonumber(call('GET', KEYS[2])) or 0) >= micros then return end

  call('ZREM', KEYS[3], '') -- For a server that is out of memory: see release.lua.
  call('SET', KEYS[2], time, 'PX', COUNTER_LIFE_MS)
  call('SET', KEYS[1], first, 'PX', millis)
  call('ZREM', KEYS[3], first)
  local message = ticket .. ' ' .. time .. ' ' .. millis
  local is_own = channel == ARGV[2]
  if is_own or type(redis.pcall('PUBLISH', channel, message)) == 'number' then
    call('HDEL', KEYS[4], first, UNWANTED)
  end
  return is_own and message or 1
end)
if answered and reply then return reply end
if not answered then value = nil end -- The lock may have changed hands, so it has to be read again.
