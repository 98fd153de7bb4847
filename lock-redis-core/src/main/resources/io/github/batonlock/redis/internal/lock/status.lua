-- Says who holds the lock, and how many places its queue has. Its work is bounded: it gives a shared
-- name's holders a page at a time, and takes all places beyond the first hundred to be live.
-- KEYS     lock, counter, queue, places, holders. While the slot moves: only the lock.
-- ARGV[1]  the cursor: "0" at first, and then that of the last reply
-- Replies  {places, cursor, marker or "", owner id, ms left or -1 for no expiry, owner id, ...}.
--          The cursor is "0" on the last page. With one key, the places are 0, or the reply is SHARED.

-- #include common.lua
-- #include grant.lua
-- #include queue.lua

-- Another program's value may be large, and copying it would block the server.
local start = redis.pcall('GETRANGE', lock, '0', LONGEST_OWNER)
local current, shared = '(a value that is too long to show)', false
if type(start) ~= 'string' or #start <= LONGEST_OWNER then current, shared = holder() end

local holders = KEYS[5]
if shared and not holders then return SHARED end

local CHECKED = 100
local front = queue and call('ZRANGE', queue, FIRST, CHECKED - 1) or {}
local queued = #front == CHECKED and call('ZCARD', queue) - CHECKED or 0
for _, owner in ipairs(front) do
  if details_if_live(owner) then queued = queued + 1 end
end

if not current then return {queued, '0', ''} end
if not shared or call('ZRANGE', holders, '0', '0')[1] ~= current then
  return {queued, '0', '', current == true and NOT_A_STRING or current, call('PTTL', lock)}
end

local cursor, page = unpack(call('ZSCAN', holders, ARGV[1], 'COUNT', '200'))
local reply = {queued, cursor, current}
for i = 1, #page, 2 do
  -- The marker and the limits have scores far below any time, and so look like lapsed holders.
  local left = tonumber(page[i + 1]) - now()
  if left >= 0 then
    table.insert(reply, page[i])
    table.insert(reply, math.floor(left / 1000))
  end
end
return reply
